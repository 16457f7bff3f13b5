{# Fails for each group and model whose score is not nearer the best than the baseline's. #}
{% test beats_baseline(
    model, metric, baseline, actual=none, predicted=none, options={}, group_by=[], max_missing=0.1,
    max_p_value=none, model_column=none, models=none, series=[], time=none, cutoff=none,
    column_name=none
) %}

{% set arguments = duckmetrics.arguments(actual, predicted, options, column_name) %}
{% set series = duckmetrics.as_list(series) %}
{% set points = series + duckmetrics.as_list(time) + duckmetrics.as_list(cutoff) %}
{% if "actual" not in arguments or "predicted" not in arguments %}
    {{ exceptions.raise_compiler_error("beats_baseline needs actual and predicted") }}
{% elif model_column and not points %}
    {{ exceptions.raise_compiler_error(
        "beats_baseline pairs a model's rows with the baseline's: name their series, time and cutoff"
    ) }}
{% elif max_p_value is not none and not (series or cutoff) %}
    {{ exceptions.raise_compiler_error(
        "max_p_value tests over series and over cutoffs: name series, cutoff or both"
    ) }}
{% endif %}

{# The baseline's forecasts are other columns, or the same columns of its own rows. #}
{% set own = duckmetrics.as_list(arguments.predicted) %}
{% set theirs = [] if model_column else duckmetrics.as_list(baseline) %}
{% for name in own if model_column %}{% do theirs.append("duckmetrics_baseline_" ~ loop.index) %}{% endfor %}
{% set forecast = duckmetrics.argument(arguments.predicted) %}
{% set rival = duckmetrics.argument(theirs[0] if (arguments.predicted if model_column else baseline) is string else theirs) %}

{# Both are scored on the same points, so that neither wins by leaving out the hard ones. #}
{% set sql = duckmetrics.as_sql(arguments) %}
{% set own_score = duckmetrics.score(metric, dict(sql, predicted="if(duckmetrics_both, " ~ forecast ~ ", null)")) %}
{% set their_score = duckmetrics.score(metric, dict(sql, predicted="if(duckmetrics_both, " ~ rival ~ ", null)")) %}

with {{ duckmetrics.rows_and_groups(
    model, arguments.actual, group_by, points, model_column, models, baseline if model_column else none
) }},
duckmetrics_pairs as (
    select *, {{ duckmetrics.present(own + theirs) }} as duckmetrics_both
    from duckmetrics_rows
    {% if model_column %}
    {% set point = duckmetrics.key(duckmetrics.as_list(group_by) + points) %}
    left join (
        select
            {{ point }} as duckmetrics_point,
            {% for name in own %}any_value({{ duckmetrics.column(name) }}) as {{ theirs[loop.index0] }}, {% endfor %}
        from duckmetrics_rows
        where duckmetrics_model = {{ duckmetrics.text(baseline) }}
        group by 1
        having count(*) = 1 or error(
            'beats_baseline: the baseline has two rows for a point: name all of its series, time and cutoff'
        )
    ) on {{ point }} is not distinct from duckmetrics_point
    {% endif %}
),
{% if max_p_value is not none %}
duckmetrics_sides as (
    select
        *,
        if(duckmetrics_side = 'model', {{ forecast }}, {{ rival }}) as duckmetrics_forecast
    from (select *, row_number() over ()::varchar as duckmetrics_row from duckmetrics_pairs),
        (values ('model'), ('baseline')) as duckmetrics_names(duckmetrics_side)
),
duckmetrics_tests as (
    select group_key as duckmetrics_tested, skill as duckmetrics_skill, p_value as duckmetrics_p_value
    from ts_compare_by(
        duckmetrics_sides,
        {{ duckmetrics.score(metric, dict(sql, predicted="duckmetrics_forecast")) }},
        actual := {{ sql.actual }}, predicted := duckmetrics_forecast, model := duckmetrics_side,
        series := {{ duckmetrics.key(series) }},
        target := {{ duckmetrics.column(time or "duckmetrics_row") }},
        cutoff := {{ duckmetrics.column(cutoff) if cutoff else "null" }},
        {% if "weights" in sql %}
        weight := {{ "sum(" ~ sql.weights ~ " * abs(" ~ sql.actual ~ "))" if metric | lower in ["wape", "wql"]
            else "avg(" ~ sql.weights ~ ")" }},
        {% endif %}
        baseline := 'baseline', group_by := row(duckmetrics_group, duckmetrics_model)
    )
    where model = 'model'
),
{% endif %}
duckmetrics_scores as (
    select *{{ " exclude (duckmetrics_tested)" if max_p_value is not none }}
    from (
        select
            duckmetrics_group, duckmetrics_model,
            {{ own_score }} as duckmetrics_score,
            {{ their_score }} as duckmetrics_baseline,
            count(*) filter (duckmetrics_known and duckmetrics_both) as duckmetrics_made
        from duckmetrics_pairs
        group by duckmetrics_group, duckmetrics_model
    )
    {% if max_p_value is not none %}
    left join duckmetrics_tests
        on duckmetrics_tested is not distinct from row(duckmetrics_group, duckmetrics_model)
    {% endif %}
)
{% call duckmetrics.failing_groups(model_column, max_missing) %}
    (
        select case
            when isinf(best) then sign(best) * duckmetrics_score > sign(best) * duckmetrics_baseline
            else abs(duckmetrics_score - best) < abs(duckmetrics_baseline - best)
        end
        from ts_functions()
        where name = {{ duckmetrics.text("ts_" ~ metric | lower) }}
    )
    {% if max_p_value is not none %}
        and duckmetrics_skill > 0 and duckmetrics_p_value < {{ duckmetrics.number(max_p_value) }}
    {% endif %}
{% endcall %}

{% endtest %}
