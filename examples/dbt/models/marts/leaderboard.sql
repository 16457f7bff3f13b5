select *
from ts_compare(
    '{{ ref("scored") }}', ts_mase_agg(actual, forecast, scale),
    actual := actual, predicted := forecast, model := model,
    series := (store, item), target := day, cutoff := run_date, baseline := 'last_week'
)
