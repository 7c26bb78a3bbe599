-- A delete+insert as people write it for dbt, with no setting of Tidemark's. Its filter
-- misses whatever comes more than three days late.
{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='order_key') }}

select
  l.order_key,
  l.line_number,
  o.order_date,
  o.status,
  l.ship_date,
  l.return_flag,
  l.line_status,
  l.quantity,
  l.revenue
from {{ ref('stg_line_items') }} as l
join {{ ref('stg_orders') }} as o on o.order_key = l.order_key
{% if is_incremental() %}
where o.order_date >= (select dateadd(day, -3, max(order_date)) from {{ this }})
{% endif %}
