-- Each row of forecasts, with its actual, its horizon, and its series' scale up to its cutoff.
--
-- A unit is a series at a cutoff, and a point is one time of a unit. The names that stand beside
-- the caller's columns begin with _duckmetrics_.
CREATE MACRO ts_backtest(
    forecasts, actuals, series, target, actual,
    cutoff := NULL, period := 1, absent := NULL, step := NULL, trim_zeros := false
) AS TABLE
WITH
_duckmetrics_forecasts AS NOT MATERIALIZED (FROM query_table(forecasts)),
_duckmetrics_actuals AS NOT MATERIALIZED (FROM query_table(actuals)),
observed AS NOT MATERIALIZED (
    SELECT series AS key, _duckmetrics_moment(target) AS moment, TRY_CAST(actual AS DOUBLE) AS value
    FROM _duckmetrics_actuals
),
-- A unit's history ends at `bound`: at its cutoff, and before its first forecast.
units AS (
    SELECT
        row_number() OVER () AS unit, key, run, any_value(origin) AS origin,
        list_sort(list(moment), 'ASC', 'NULLS FIRST') AS moments,
        least(any_value(origin), nextafter(min(moment), '-inf'::DOUBLE)) AS bound
    FROM (
        SELECT DISTINCT
            series AS key, cutoff AS run,
            _duckmetrics_origin(cutoff, target) AS origin, _duckmetrics_moment(target) AS moment
        FROM _duckmetrics_forecasts
    )
    GROUP BY key, run
),
-- An instant does not say where its day begins. These shifts are tried for one that puts every row
-- on a weekday, on one day of the month, or on a month's last day.
shifts AS (
    SELECT shift
    FROM (
        SELECT shift, _duckmetrics_date(moment, {day: 864e8::DOUBLE, shift: shift}) AS date
        FROM (SELECT unnest([14, 2, -10]) * 36e8::DOUBLE AS shift), (
            SELECT _duckmetrics_moment(target) AS moment
            FROM _duckmetrics_actuals
            WHERE _duckmetrics_clock(typeof(target)).shift <> 0
            UNION
            SELECT _duckmetrics_moment(target)
            FROM _duckmetrics_forecasts
            WHERE _duckmetrics_clock(typeof(target)).shift <> 0
        )
    )
    GROUP BY shift
    HAVING max(isodow(date)) <= 5 OR min(day(date)) = max(day(date)) OR max(day(date + 1)) = 1
),
-- One row. The types come from queries that read nothing.
setting AS (
    SELECT
        *, {kind: usual.kind, day: usual.day, shift: coalesce(shift, usual.shift)} AS clock,
        _duckmetrics_step_given(lower(trim(step::VARCHAR)), usual) AS given_step
    FROM (
        SELECT
            _duckmetrics_clock(typeof(first(target))) AS usual,
            _duckmetrics_clock(typeof(first(cutoff))) AS cutoff_clock
        FROM (FROM _duckmetrics_forecasts LIMIT 0)
    ), (
        SELECT
            _duckmetrics_clock(typeof(first(target))) AS actuals_clock,
            typeof(first(actual)) AS actual_type
        FROM (FROM _duckmetrics_actuals LIMIT 0)
    ),
    (SELECT max(moment) AS latest FROM observed),
    (SELECT max(shift) AS shift FROM shifts),
    (SELECT count(origin) > 0 AS is_timed FROM units)
),
-- A series that was not forecast still tells the step at which absent rows are counted.
keys AS (
    SELECT
        (row_number() OVER ())::INTEGER AS id, key,
        min(bound) AS first_bound, max(bound) AS last_bound, max(moments[-1]) AS last_target
    FROM (
        SELECT key, bound, moments FROM units
        UNION ALL
        SELECT DISTINCT key, NULL, NULL FROM observed WHERE absent IS NOT NULL AND step IS NULL
    )
    GROUP BY key
),
numbered AS NOT MATERIALIZED (
    SELECT id, moment, nullif(value, 'nan') AS value
    FROM observed JOIN keys ON observed.key IS NOT DISTINCT FROM keys.key
),
-- With trim_zeros, a history starts at its first value that is not zero.
timelines AS (
    FROM keys
    LEFT JOIN (
        SELECT id, coalesce(min(moment) FILTER (value <> 0), 'inf'::DOUBLE) AS start
        FROM numbered
        WHERE trim_zeros
        GROUP BY id
    ) USING (id)
),
-- A row for each point, with how it stands to the one before it.
points AS (
    SELECT * EXCLUDE (before, clock), _duckmetrics_gap(before, moment, clock) AS gap
    FROM (
        SELECT
            unit, id, origin, moments[1] AS first_target, generate_subscripts(moments, 1) AS nth,
            unnest(moments) AS moment, unnest(list_prepend(NULL, moments[:-2])) AS before
        FROM units JOIN keys ON units.key IS NOT DISTINCT FROM keys.key
    ), (SELECT clock FROM setting)
),

-- The one pass over the actuals in time order. A series' rows up to its first bound shrink to one
-- stretch, as do those after its last forecast. Each row in between is a stretch of its own.
stretches AS (
    SELECT
        id, until,
        count(*) AS n_rows,
        any_value(value) AS value,
        min(moment) AS since,
        -- A time that is repeated, or minus infinity for one that is NULL.
        min(if(moment IS NULL, '-inf'::DOUBLE, if(moment = before, moment, NULL))) AS faulty,
        _duckmetrics_spacing(gap) AS spacing,
        arg_max(before, gap.width) AS wide_from,
        arg_max(moment, gap.width) AS wide_to,
        count(change) AS n_changes,
        sum(abs(change)) AS absolute,
        sum(change * change) AS squared,
        max(if(change IS NULL, NULL, greatest(abs(value), abs(earlier)))) AS largest
    FROM (
        SELECT
            *,
            CASE
                WHEN moment <= first_bound OR moment IS NULL THEN first_bound
                WHEN moment <= last_target THEN moment
            END AS until,
            _duckmetrics_gap(if(before < start, NULL, before), moment, clock) AS gap,
            if(earlier_moment < start, NULL, value - earlier) AS change
        FROM (
            SELECT
                *,
                lag(moment) OVER in_time AS before,
                lag(value, greatest(period::BIGINT, 1)) OVER in_time AS earlier,
                if(trim_zeros, lag(moment, greatest(period::BIGINT, 1)) OVER in_time, NULL)
                    AS earlier_moment
            FROM numbered
            WINDOW in_time AS (PARTITION BY id ORDER BY moment ASC NULLS FIRST)
        )
        JOIN timelines USING (id), (SELECT clock FROM setting)
    )
    GROUP BY id, until
),

calendars AS ({calendars.sql}),
answers AS ({points.sql}),
checked AS (
    SELECT key, run, unit, scale
    FROM units
    LEFT JOIN ({scales.sql}) USING (unit)
    WHERE (SELECT error('ts_backtest: ' || problem) FROM ({problems.sql})) IS NULL
)
SELECT
    COLUMNS(lambda name: NOT regexp_matches(name, '(?i)^(actual|horizon|scale|_duckmetrics_.*)$')),
    _duckmetrics_actual AS actual, _duckmetrics_horizon AS horizon, _duckmetrics_scale AS scale
FROM _duckmetrics_forecasts
LEFT JOIN checked AS _duckmetrics_units(
    _duckmetrics_key, _duckmetrics_run, _duckmetrics_unit, _duckmetrics_scale
) ON series IS NOT DISTINCT FROM _duckmetrics_key AND cutoff IS NOT DISTINCT FROM _duckmetrics_run
LEFT JOIN (SELECT unit, moment, found, steps_ahead FROM answers) AS _duckmetrics_points(
    _duckmetrics_of, _duckmetrics_at, _duckmetrics_actual, _duckmetrics_horizon
) ON _duckmetrics_unit = _duckmetrics_of AND _duckmetrics_moment(target) = _duckmetrics_at;
