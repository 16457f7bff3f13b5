select
    model, horizon,
    ts_n_agg(actual, forecast) as n,
    ts_mase_agg(actual, forecast, scale) as mase,
    ts_wape_agg(actual, forecast) as wape,
    ts_pbias_agg(actual, forecast) as pbias
from {{ ref("scored") }}
group by all
