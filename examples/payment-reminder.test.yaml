treadle_test: 1
name: Payment reminder
agent: payment-reminder.yaml
inputs:
  customer: Harbour Café
  invoice: "2041"
  amount: $272.40
  days_late: 12
expect:
  status: succeeded
  outputs:
    letter:
      - |
        Dear Harbour Café,

        Invoice 2041, for $272.40, was due 12 days ago.
        If you have just paid it, thank you. If not, could you do so in the next few days?

        Kind regards
steps:
  - step: draft
    gave:
      text:
        - |
          Dear Harbour Café,

          Invoice 2041, for $272.40, was due 12 days ago.
          If you have just paid it, thank you. If not, could you do so in the next few days?

          Kind regards
  - step: check
    calls:
      - review: value
        request: |
          Dear Harbour Café,

          Invoice 2041, for $272.40, was due 12 days ago.
          If you have just paid it, thank you. If not, could you do so in the next few days?

          Kind regards
        answer: {approved: true}
    gave:
      approved:
        - {$sha256: 0a37cedfb961131a}
      note: ['']
