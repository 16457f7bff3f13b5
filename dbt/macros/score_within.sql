{# Fails for each group and model whose score is outside the bounds, or undefined. #}
{% test score_within(
    model, metric, actual=none, predicted=none, options={},
    min_value=none, max_value=none, group_by=[], max_missing=0.1,
    model_column=none, models=none, series=[], time=none, cutoff=none, column_name=none
) %}

{% if min_value is none and max_value is none %}
    {{ exceptions.raise_compiler_error("score_within needs min_value, max_value or both") }}
{% endif %}

{% set arguments = duckmetrics.arguments(actual, predicted, options, column_name) %}
{% set points = (duckmetrics.as_list(series) + [time] + duckmetrics.as_list(cutoff)) if time else [] %}

with {{ duckmetrics.rows_and_groups(model, arguments.get("actual"), group_by, points, model_column, models) }},
duckmetrics_scores as (
    select
        duckmetrics_group, duckmetrics_model,
        {{ duckmetrics.score(metric, duckmetrics.as_sql(arguments)) }} as duckmetrics_score,
        count(*) filter (duckmetrics_known and {{ duckmetrics.present(duckmetrics.forecasts_in(arguments)) }})
            as duckmetrics_made
    from duckmetrics_rows
    group by duckmetrics_group, duckmetrics_model
)
{% call duckmetrics.failing_groups(model_column, max_missing) %}
    duckmetrics_score
    between {{ duckmetrics.number("-inf" if min_value is none else min_value) }}
    and {{ duckmetrics.number("inf" if max_value is none else max_value) }}
{% endcall %}

{% endtest %}
