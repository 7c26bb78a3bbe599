name: tpch
query_tag: tpch_sample

pipelines:
  marts:
    select: +revenue_by_region +orders_enriched +order_revenue +order_lines
    when:
      all:
        - snowflake://{database}/raw/orders
        - snowflake://{database}/raw/lineitem
        - snowflake://{database}/raw/customer
    max_age: 12h
    deadline: 26h

# `local` needs no entry. The accounts below are placeholders: put in your own before you deploy.
environments:
  prod:
    aws: { account: '123456789012', region: eu-west-1 }
    snowflake:
      account: myorg-myaccount
      user: TIDEMARK
      role: TRANSFORMER
      warehouse: TRANSFORM_WH
      database: ANALYTICS
      schema: MARTS
    alerts: { email: [data@example.com] }
