models:
  - name: scored
    columns:
      - name: forecast
        data_tests:
          - duckmetrics.score_within:
              name: every_model_is_usable
              arguments:
                metric: wape
                actual: actual
                model_column: model
                max_value: "{{ var('max_wape', 80) }}"
                group_by: [store]
          - duckmetrics.beats_baseline:
              name: weekday_mean_beats_last_week
              arguments:
                metric: mase
                actual: actual
                options: {seasonal_period: scale}
                model_column: model
                models: [weekday_mean]
                baseline: last_week
                series: [store, item]
                time: day
                cutoff: run_date
                max_p_value: 0.05
