{# The metric's aggregate form. Each of the `arguments` is SQL. #}
{% macro score(metric, arguments) -%}
    {{ duckmetrics.column("ts_" ~ metric ~ "_agg") }}(
    {%- for name, value in arguments.items() %}
        {{ duckmetrics.column(name) }} := {{ value }}{{ "," if not loop.last }}
    {%- endfor %}
    )
{%- endmacro %}


{# The metric's arguments by name. Under `columns:`, that column is the forecast or else the actual. #}
{% macro arguments(actual, predicted, options, column_name) %}
    {% set found = {} %}
    {% for name, value in dict(options, actual=actual, predicted=predicted).items() if value is not none %}
        {% do found.update({name: value}) %}
    {% endfor %}
    {% if column_name is not none %}
        {# dbt has already quoted a column with `quote: true`. #}
        {% set name = column_name[1:-1] if column_name.startswith('"') else column_name %}
        {% set forecasts = duckmetrics.forecasts_in(found) %}
        {% if not forecasts %}
            {% do found.update({"predicted": name}) %}
        {% elif actual is none and name not in forecasts %}
            {% do found.update({"actual": name}) %}
        {% endif %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{# The columns among those arguments that a forecast consists of. #}
{% macro forecasts_in(arguments) %}
    {% set found = [] %}
    {% for name in ["predicted", "lower", "upper", "samples", "mean", "sd", "meanlog", "sdlog", "size"] %}
        {% if arguments.get(name) is not none and arguments[name] is not number %}
            {% do found.extend(duckmetrics.as_list(arguments[name]) | select("string")) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# Whether each of these columns has a value, or a list with one. NaN sorts above infinity. #}
{% macro present(names) -%}
    coalesce(
        {%- for name in names | map("string") %}
            case when typeof({{ duckmetrics.column(name) }}) like '%]'
                then list_min(try_cast({{ duckmetrics.column(name) }} as double[]))
                else try_cast({{ duckmetrics.column(name) }} as double)
            end <= 'inf'::double and
        {%- endfor %} true,
        false
    )
{%- endmacro %}


{% macro as_sql(arguments) %}
    {% set found = {} %}
    {% for name, value in arguments.items() %}{% do found.update({name: duckmetrics.argument(value)}) %}{% endfor %}
    {{ return(found) }}
{% endmacro %}


{# Text names a column; a number is itself; a list holds either. #}
{% macro argument(value) -%}
    {%- if value is string -%}
        {{ duckmetrics.column(value) }}
    {%- elif value is number -%}
        {{ duckmetrics.number(value) }}
    {%- else -%}
        [{% for each in value %}{{ duckmetrics.argument(each) }}, {% endfor %}]
    {%- endif -%}
{%- endmacro %}


{# These columns as one value, which may be grouped by or joined on. #}
{% macro key(names) -%}
    row({% for name in duckmetrics.as_list(names) %}{{ duckmetrics.column(name) }}, {% endfor %}true)
{%- endmacro %}


{% macro as_list(value) %}
    {{ return([] if value is none else [value] if value is string or value is number else value) }}
{% endmacro %}

{# adapter.quote does not escape a quote inside the name. #}
{% macro column(name) %}"{{ name | replace('"', '""') }}"{% endmacro %}

{% macro text(value) %}'{{ value | replace("'", "''") }}'{% endmacro %}

{% macro number(value) %}{{ duckmetrics.text(value) }}::double{% endmacro %}
