-- A merge as people write it for dbt, with no setting of Tidemark's. Its filter misses
-- a late order, a late line item and a customer who moves.
{{ config(materialized='incremental', incremental_strategy='merge', unique_key='order_key') }}

select
  o.order_key,
  o.order_date,
  c.region,
  c.nation,
  sum(l.revenue) as revenue,
  sum(iff(s.nation_key = c.nation_key, l.revenue, 0)) as local_revenue
from {{ ref('stg_orders') }} as o
join {{ ref('stg_line_items') }} as l on l.order_key = o.order_key
join {{ ref('stg_customers') }} as c on c.customer_key = o.customer_key
join {{ ref('stg_suppliers') }} as s on s.supplier_key = l.supplier_key
{% if is_incremental() %}
where o.order_date > (select max(order_date) from {{ this }})
{% endif %}
group by o.order_key, o.order_date, c.region, c.nation
