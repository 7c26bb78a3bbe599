{{ config(loaded_at_field='loaded_at') }}

select
  l_orderkey as order_key,
  l_linenumber as line_number,
  l_suppkey as supplier_key,
  l_shipdate as ship_date,
  l_returnflag as return_flag,
  l_linestatus as line_status,
  l_quantity as quantity,
  l_extendedprice * (1 - l_discount) as revenue,
  _loaded_at as loaded_at
from {{ source('tpch', 'lineitem') }}
