{# The first CTEs of a test: its rows, and a row for each group and each model that is tested. #}
{% macro rows_and_groups(model, actual, group_by, points, model_column, models, baseline=none) %}
    duckmetrics_rows as (
        select
            {{ duckmetrics.key(group_by) }} as duckmetrics_group,
            {{ duckmetrics.column(model_column) if model_column else "''" }}::varchar as duckmetrics_model,
            {{ duckmetrics.present(duckmetrics.as_list(actual)) }} as duckmetrics_known,
            *
        from {{ model }}
    ),
    duckmetrics_groups as (
        select *
        from (
            select
                duckmetrics_group,
                {% for name in duckmetrics.as_list(group_by) %}
                    any_value({{ duckmetrics.column(name) }}) as {{ duckmetrics.column(name) }},
                {% endfor %}
                {# A model may have no row at all for a point that it skipped. #}
                {% if not model_column %}
                    count(*) filter (duckmetrics_known)
                {% elif points %}
                    count(distinct {{ duckmetrics.key(points) }}) filter (duckmetrics_known)
                {% else %}
                    list_max(map_values(histogram(duckmetrics_model) filter (duckmetrics_known)))
                {% endif %} as duckmetrics_points
            from duckmetrics_rows
            group by duckmetrics_group
        ), (
            {% if model_column and models is not none %}
                select unnest([{% for name in duckmetrics.as_list(models) %}{{ duckmetrics.text(name) }}, {% endfor %}])
                    as duckmetrics_model
            {% else %}
                select distinct duckmetrics_model from duckmetrics_rows
                {% if baseline is not none %}
                    where duckmetrics_model is distinct from {{ duckmetrics.text(baseline) }}
                {% endif %}
            {% endif %}
        )
    )
{% endmacro %}


{#
    A row for each group and model that misses too many points, or for which the condition in the
    `call` block is false or NULL. It reads the CTE duckmetrics_scores, which counts the points that
    were forecast as duckmetrics_made.
#}
{% macro failing_groups(model_column, max_missing) %}
    {% if not 0 <= max_missing | float(-1) <= 1 %}
        {{ exceptions.raise_compiler_error("max_missing is a share from 0 to 1, got " ~ max_missing) }}
    {% endif %}
    select *
    from (
        select
            duckmetrics_groups.* exclude (
                duckmetrics_group, duckmetrics_points{{ ", duckmetrics_model" if not model_column }}
            ),
            duckmetrics_scores.* exclude (duckmetrics_group, duckmetrics_model, duckmetrics_made),
            (duckmetrics_points - coalesce(duckmetrics_made, 0))::double / nullif(duckmetrics_points, 0)
                as duckmetrics_missing
        {# An empty model has no groups. The join gives it one, with an undefined score. #}
        from (select 1)
        left join duckmetrics_groups on true
        left join duckmetrics_scores
            on duckmetrics_groups.duckmetrics_group is not distinct from duckmetrics_scores.duckmetrics_group
            and duckmetrics_groups.duckmetrics_model = duckmetrics_scores.duckmetrics_model
    )
    where (duckmetrics_missing <= {{ duckmetrics.number(max_missing) }} and ({{ caller() }})) is not true
{% endmacro %}
