treadle_test: 1
name: Short summary
agent: short-summary.yaml
inputs:
  text: |
    The town library will open on Sundays from next month, after a survey found that many people cannot visit on weekdays.
    Volunteers will staff the desk, and the reading room will have twenty more seats for students.
    The council will review the new hours after a year.
default_model: local:HuggingFaceTB/SmolLM2-360M-Instruct
expect:
  status: succeeded
  outputs:
    summary:
      - |
        # In short

        The town library will open on Sundays from next month, with volunteers and additional seating for students.

        *From 47 words.*
steps:
  - step: length
    gave:
      characters: [266]
      words: [47]
      lines: [3]
  - step: gist
    calls:
      - read: model
        request:
          messages:
            - role: user
              content: |+
                Summarise this text in one short sentence.

                The town library will open on Sundays from next month, after a survey found that many people cannot visit on weekdays.
                Volunteers will staff the desk, and the reading room will have twenty more seats for students.
                The council will review the new hours after a year.

          model: local:HuggingFaceTB/SmolLM2-360M-Instruct
          max_tokens: 1000
          temperature: 0.0
        result:
          text: The town library will open on Sundays from next month, with volunteers and additional seating for students.
          cut_short: false
          input_tokens: 100
          output_tokens: 20
    gave:
      text:
        - The town library will open on Sundays from next month, with volunteers and additional seating for students.
  - step: page
    gave:
      text:
        - |
          # In short

          The town library will open on Sundays from next month, with volunteers and additional seating for students.

          *From 47 words.*
