-- Each forecast with its actual, its horizon and the scale for MASE. A day with no sale is a zero.
select *
from ts_backtest(
    '{{ ref("forecasts") }}', '{{ ref("sales") }}',
    series := (store, item), target := day, actual := units, cutoff := run_date,
    period := 7, absent := 'zero'
)
