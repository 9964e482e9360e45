treadle: 1
name: Short summary
description: Asks a model for the gist of any text, in one sentence.

inputs:
  text:
    type: string
    description: An article, an email or your notes.
    default: |
      The town library will open on Sundays from next month, after a survey found that many people cannot visit on weekdays.
      Volunteers will staff the desk, and the reading room will have twenty more seats for students.
      The council will review the new hours after a year.

nodes:
  gist:
    block: ai.text
    title: Ask the model
    with:
      prompt: |
        Summarise this text in one short sentence.

        {{ text }}
      temperature: 0
      max_tokens: 1000
    links: {values.text: inputs.text}

  length:
    block: text.count
    title: Count the words
    links: {text: inputs.text}

  page:
    block: text.template
    title: Write the page
    with:
      template: |
        # In short

        {{ gist | trim }}

        *From {{ words }} words.*
    links: {values.gist: gist.text, values.words: length.words}

outputs:
  summary: page.text

layout:
  inputs:
    text: {x: 0, y: 160}
  nodes:
    gist: {x: 260, y: 0}
    length: {x: 260, y: 240}
    page: {x: 580, y: 120}
  outputs:
    summary: {x: 900, y: 120}
