{{ config(materialized='table') }}

select berth, sum(tons) * {{ var('scale', 1) }} as tons from {{ ref('port_calls') }} group by berth
