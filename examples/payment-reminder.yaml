treadle: 1
name: Payment reminder
description: Drafts a reminder for an unpaid invoice, and waits for you to approve or edit it.

inputs:
  customer: {type: string, default: Harbour Café}
  invoice: {type: string, description: The invoice's number., default: "2041"}
  amount: {type: string, description: "What is owed, with its currency.", default: $272.40}
  days_late: {type: integer, minimum: 1, description: From 30 days the letter is firmer., default: 12}

nodes:
  draft:
    block: text.template
    title: Draft the letter
    with:
      template: |
        Dear {{ customer }},

        Invoice {{ invoice }}, for {{ amount }}, was due {{ days }} {{ 'day' if days == 1 else 'days' }} ago.
        {% if days >= 30 -%}
        Please pay it this week, or tell us what stands in the way.
        {%- else -%}
        If you have just paid it, thank you. If not, could you do so in the next few days?
        {%- endif %}

        Kind regards
    links:
      values.customer: inputs.customer
      values.invoice: inputs.invoice
      values.amount: inputs.amount
      values.days: inputs.days_late

  check:
    block: flow.review
    title: Ask a person
    with: {message: Is this reminder ready to send?}
    links: {value: draft.text}

outputs:
  letter: {from: check.approved, optional: true}
  rejected: {from: check.rejected, optional: true}

layout:
  inputs:
    customer: {x: 0, y: 0}
    invoice: {x: 0, y: 100}
    amount: {x: 0, y: 200}
    days_late: {x: 0, y: 300}
  nodes:
    draft: {x: 280, y: 80}
    check: {x: 600, y: 80}
  outputs:
    letter: {x: 920, y: 60}
    rejected: {x: 920, y: 160}
