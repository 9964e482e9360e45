treadle_test: 1
name: Sales report
agent: sales-report.yaml
inputs:
  orders: |
    customer,product,quantity,price
    Harbour Café,Espresso beans,12,18.50
    Hill Bakery,Filter coffee,8,14.00
    Station Kiosk,Paper cups,20,3.25
    Harbour Café,Oat milk,24,2.10
    Corner Bookshop,Green tea,5,9.80
    Hill Bakery,Espresso beans,4,18.50
    Station Kiosk,Filter coffee,3,14.00
  currency: $
expect:
  status: succeeded
  outputs:
    report:
      - |
        # Sales report

        **$614.40** from 7 orders. The largest customers:

        1. **Harbour Café**: $272.40, or 44% of sales
        2. **Hill Bakery**: $186.00, or 30% of sales
        3. **Station Kiosk**: $107.00, or 17% of sales
    customers:
      - - {customer: Harbour Café, orders: 2, total: 272.4}
        - {customer: Hill Bakery, orders: 2, total: 186}
        - {customer: Station Kiosk, orders: 2, total: 107}
        - {customer: Corner Bookshop, orders: 1, total: 49}
steps:
  - step: table
    gave:
      rows:
        - - customer: Harbour Café
            product: Espresso beans
            quantity: "12"
            price: "18.50"
          - customer: Hill Bakery
            product: Filter coffee
            quantity: "8"
            price: "14.00"
          - customer: Station Kiosk
            product: Paper cups
            quantity: "20"
            price: "3.25"
          - customer: Harbour Café
            product: Oat milk
            quantity: "24"
            price: "2.10"
          - customer: Corner Bookshop
            product: Green tea
            quantity: "5"
            price: "9.80"
          - customer: Hill Bakery
            product: Espresso beans
            quantity: "4"
            price: "18.50"
          - customer: Station Kiosk
            product: Filter coffee
            quantity: "3"
            price: "14.00"
  - step: groups
    gave:
      result:
        - - - customer: Corner Bookshop
              product: Green tea
              quantity: "5"
              price: "9.80"
          - - customer: Harbour Café
              product: Espresso beans
              quantity: "12"
              price: "18.50"
            - customer: Harbour Café
              product: Oat milk
              quantity: "24"
              price: "2.10"
          - - customer: Hill Bakery
              product: Filter coffee
              quantity: "8"
              price: "14.00"
            - customer: Hill Bakery
              product: Espresso beans
              quantity: "4"
              price: "18.50"
          - - customer: Station Kiosk
              product: Paper cups
              quantity: "20"
              price: "3.25"
            - customer: Station Kiosk
              product: Filter coffee
              quantity: "3"
              price: "14.00"
  - step: each[0].amounts
    gave:
      items:
        - [49]
  - step: each[0].row
    gave:
      result:
        - {customer: Corner Bookshop, orders: 1, total: 49}
  - step: each[1].amounts
    gave:
      items:
        - [222, 50.4]
  - step: each[1].row
    gave:
      result:
        - {customer: Harbour Café, orders: 2, total: 272.4}
  - step: each[2].amounts
    gave:
      items:
        - [112, 74]
  - step: each[2].row
    gave:
      result:
        - {customer: Hill Bakery, orders: 2, total: 186}
  - step: each[3].amounts
    gave:
      items:
        - [65, 42]
  - step: each[3].row
    gave:
      result:
        - {customer: Station Kiosk, orders: 2, total: 107}
  - step: each
    gave:
      results:
        - - {customer: Corner Bookshop, orders: 1, total: 49}
          - {customer: Harbour Café, orders: 2, total: 272.4}
          - {customer: Hill Bakery, orders: 2, total: 186}
          - {customer: Station Kiosk, orders: 2, total: 107}
  - step: ranked
    gave:
      items:
        - - {customer: Harbour Café, orders: 2, total: 272.4}
          - {customer: Hill Bakery, orders: 2, total: 186}
          - {customer: Station Kiosk, orders: 2, total: 107}
          - {customer: Corner Bookshop, orders: 1, total: 49}
  - step: page
    gave:
      text:
        - |
          # Sales report

          **$614.40** from 7 orders. The largest customers:

          1. **Harbour Café**: $272.40, or 44% of sales
          2. **Hill Bakery**: $186.00, or 30% of sales
          3. **Station Kiosk**: $107.00, or 17% of sales
