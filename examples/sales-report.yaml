treadle: 1
name: Sales report
description: Turns orders in CSV into a report and a table of customers.

inputs:
  orders:
    type: string
    description: CSV with the columns customer, product, quantity and price.
    default: |
      customer,product,quantity,price
      Harbour Café,Espresso beans,12,18.50
      Hill Bakery,Filter coffee,8,14.00
      Station Kiosk,Paper cups,20,3.25
      Harbour Café,Oat milk,24,2.10
      Corner Bookshop,Green tea,5,9.80
      Hill Bakery,Espresso beans,4,18.50
      Station Kiosk,Filter coffee,3,14.00
  currency:
    type: string
    description: The sign to put before amounts.
    default: $

nodes:
  table:
    block: csv.parse
    title: Read the orders
    links: {text: inputs.orders}

  groups:
    block: data.evaluate
    title: Group by customer
    with: {expression: "rows | groupby('customer') | map('last')"}
    links: {values.rows: table.rows}

  each:
    block: flow.for_each
    title: Each customer
    links: {items: groups.result}
    body:
      nodes:
        amounts:
          block: list.map
          title: Price each order
          with: {expression: "item.quantity | float * item.price | float"}
          links: {items: inputs.item}
        row:
          block: data.evaluate
          title: Add them up
          with: {expression: "{'customer': name, 'orders': amounts | length, 'total': amounts | sum}"}
          links: {values.name: inputs.item.0.customer, values.amounts: amounts.items}
      outputs: {result: row.result}

  ranked:
    block: list.sort
    title: Largest first
    with: {by: total, descending: true}
    links: {items: each.results}

  page:
    block: text.template
    title: Write the report
    with:
      template: |
        {% set total = rows | sum(attribute='total') -%}
        # Sales report

        **{{ currency }}{{ '%.2f' | format(total) }}** from {{ rows | sum(attribute='orders') }} orders. The largest customers:
        {% for row in rows[:3] %}
        {{ loop.index }}. **{{ row.customer }}**: {{ currency }}{{ '%.2f' | format(row.total) }}
        {%- if total %}, or {{ (100 * row.total / total) | round }}% of sales{% endif %}
        {%- endfor %}
    links: {values.rows: ranked.items, values.currency: inputs.currency}

outputs:
  report: page.text
  customers: ranked.items

layout:
  inputs:
    orders: {x: 0, y: 64}
    currency: {x: 290, y: 520}
  nodes:
    table: {x: 240, y: 0}
    groups: {x: 550, y: 0}
    each: {x: 860, y: 0}
    ranked: {x: 240, y: 320}
    page: {x: 560, y: 420}
  outputs:
    report: {x: 880, y: 500}
    customers: {x: 880, y: 340}
  bodies:
    each:
      inputs:
        item: {x: 0, y: 120}
        index: {x: 0, y: 240}
      nodes:
        amounts: {x: 260, y: 0}
        row: {x: 580, y: 80}
      outputs:
        result: {x: 900, y: 80}
