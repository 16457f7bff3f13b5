{{ config(materialized="incremental", unique_key=["model", "run_date"]) }}

-- Each run's score. A run is scored again until all of its days are in.
select
    model, run_date,
    ts_mase_agg(actual, forecast, scale) as mase,
    ts_pbias_agg(actual, forecast) as pbias,
    count(actual) = count(*) as is_complete
from {{ ref("scored") }}
{% if is_incremental() %}
where run_date not in (select run_date from {{ this }} group by run_date having bool_and(is_complete))
{% endif %}
group by all
