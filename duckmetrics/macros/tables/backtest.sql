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
setting AS (
    SELECT *, _duckmetrics_step_given(lower(trim(step::VARCHAR)), clock) AS given_step
    FROM (
        SELECT
            _duckmetrics_clock(typeof(first(target))) AS clock,
            _duckmetrics_clock(typeof(first(cutoff))) AS cutoff_clock
        FROM (FROM _duckmetrics_forecasts LIMIT 0)
    ), (
        SELECT
            _duckmetrics_clock(typeof(first(target))) AS actuals_clock,
            typeof(first(actual)) AS actual_type
        FROM (FROM _duckmetrics_actuals LIMIT 0)
    ), (SELECT max(moment) AS latest FROM observed)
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
timed AS (SELECT count(origin) > 0 FROM units),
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
starts AS (
    SELECT id, coalesce(min(moment) FILTER (value <> 0), 'inf'::DOUBLE) AS start
    FROM numbered
    WHERE trim_zeros
    GROUP BY id
),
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
        min(if(moment = before OR moment IS NULL, coalesce(moment, '-inf'::DOUBLE), NULL)) AS faulty,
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
        JOIN (FROM keys LEFT JOIN starts USING (id)) USING (id), (SELECT clock FROM setting)
    )
    GROUP BY id, until
),

-- How each series is spaced: in its history, in its forecasts, and in all of its rows.
spacings AS (
    SELECT
        id,
        _duckmetrics_spacing(if(part = 'past', gap, NULL)) AS past,
        _duckmetrics_spacing(if(part = 'ahead', gap, NULL)) AS ahead,
        _duckmetrics_spacing(if(part = 'later', NULL, gap)) AS own,
        _duckmetrics_spacing(gap) AS whole,
        sum(n_rows) FILTER (part = 'past') AS n_past,
        max(n_rows) FILTER (part = 'ahead') AS n_ahead
    FROM (
        SELECT id, if(until <= last_bound, 'past', 'later') AS part, spacing AS gap, n_rows
        FROM stretches JOIN keys USING (id)
        UNION ALL
        SELECT id, 'ahead', gap, nth FROM points
    )
    GROUP BY id
),
table_step AS (
    SELECT coalesce(given_step, _duckmetrics_step_of(
        coalesce(spacing.shortest, between_units), coalesce(spacing.is_monthly, true),
        NOT spacing.on_weekend AND (spacing.longest > 2.5 * clock.day OR on_friday), clock
    )) AS table_step
    FROM setting, (SELECT _duckmetrics_spacing(whole) AS spacing FROM spacings), (
        SELECT
            min(nullif(first_target - previous, 0)) AS between_units,
            coalesce(bool_or(on_friday), false) AS on_friday
        FROM (
            SELECT
                first_target,
                lag(first_target) OVER (PARTITION BY id ORDER BY first_target ASC) AS previous,
                _duckmetrics_weekday(origin, clock) = 4 AND first_target - origin > 2 * clock.day
                    AS on_friday
            FROM points, setting
            WHERE nth = 1
        )
    )
),
-- Unless absent or step is given, a series that is long enough to show a step keeps its own.
calendars AS (
    SELECT
        keys.*, past, ahead, clock, latest,
        coalesce(start, since) AS start, since IS NOT NULL AS has_rows,
        CASE
            WHEN absent IS NULL AND step IS NULL AND (
                n_past >= 4 AND _duckmetrics_is_even(past, clock)
                OR n_ahead >= 4 AND _duckmetrics_is_even(ahead, clock)
            ) THEN _duckmetrics_step_of(
                own.shortest, own.is_monthly,
                NOT own.on_weekend AND (own.longest > 2.5 * clock.day OR table_step.weekdays), clock
            )
            ELSE table_step
        END AS stride
    FROM keys
    JOIN spacings USING (id)
    LEFT JOIN starts USING (id)
    LEFT JOIN (SELECT id, min(since) AS since FROM stretches GROUP BY id) USING (id), setting, table_step
    WHERE last_target IS NOT NULL
),

-- Where absent rows are missing or zero, a history is counted in places on its series' calendar.
ends AS (
    SELECT
        unit, id,
        CASE
            WHEN lower(absent) IN ('missing', 'zero') THEN least(
                floor(_duckmetrics_steps(start, least(origin, latest), stride, clock, true)),
                ceil(_duckmetrics_steps(start, moments[1], stride, clock, true)) - 1
            )
            ELSE bound
        END AS ending
    FROM units JOIN calendars ON units.key IS NOT DISTINCT FROM calendars.key
    -- Where cutoffs are times, a unit that lacks one has no history that is safe to use.
    WHERE start <= bound AND (origin IS NOT NULL OR NOT (FROM timed))
),
placed AS (
    SELECT
        id, value, first_ending,
        CASE WHEN moment BETWEEN start AND last_bound THEN coalesce(
            _duckmetrics_place(start, moment, stride, clock),
            error('ts_backtest: ' || _duckmetrics_stray(moment, key, clock))
        ) END::BIGINT AS place
    FROM numbered
    JOIN (
        FROM calendars
        JOIN (SELECT id, min(ending) AS first_ending FROM ends GROUP BY id) USING (id)
        WHERE stride IS NOT NULL
    ) USING (id)
    WHERE lower(absent) IN ('missing', 'zero')
),
-- No absent row is made up. A row is paired with the place one period before it, and with the place
-- one period after it if that has no row of its own.
pairs AS (
    SELECT
        id, first_ending,
        unnest([place, nullif(place + lag, next)]) AS place,
        unnest([value, blank]) AS value,
        unnest([if(previous = place - lag, earlier, blank), value]) AS earlier
    FROM (
        SELECT
            *, greatest(period::BIGINT, 1) AS lag, if(lower(absent) = 'zero', 0, NULL) AS blank,
            lag(place) OVER in_season AS previous, lag(value) OVER in_season AS earlier,
            lead(place) OVER in_season AS next
        FROM placed
        WINDOW in_season AS (PARTITION BY id, place % greatest(period::BIGINT, 1) ORDER BY place ASC)
    )
),
changes AS (
    SELECT
        id, greatest(place, first_ending) AS until,
        count(value - earlier) AS n_changes, count(*) AS n_places,
        sum(abs(value - earlier)) AS absolute, sum((value - earlier) * (value - earlier)) AS squared,
        max(if(value - earlier IS NULL, NULL, greatest(abs(value), abs(earlier)))) AS largest
    FROM pairs
    WHERE place >= period
    GROUP BY id, until
),

-- Running sums, so that a history is added up once for all of its cutoffs. Each unit is sorted in
-- among its series' stretches, as DuckDB may run an ASOF JOIN in quadratic time.
running AS (
    SELECT
        unit, until,
        sum(n_changes) OVER so_far AS n_changes, sum(n_places) OVER so_far AS n_places,
        sum(absolute) OVER so_far AS absolute, sum(squared) OVER so_far AS squared,
        max(largest) OVER so_far AS largest
    FROM (
        SELECT id, until, n_changes, absolute, squared, largest
        FROM stretches JOIN keys USING (id)
        WHERE coalesce(lower(absent), 'closed') = 'closed' AND until <= last_bound
        UNION ALL BY NAME
        FROM changes
        UNION ALL BY NAME
        SELECT unit, id, ending AS until FROM ends
    )
    WINDOW so_far AS (PARTITION BY id ORDER BY until ASC)
),
-- A scale that is no more than the rounding of the values is none.
scales AS (
    SELECT
        unit,
        {
            absolute: if(absolute / n > rounding, absolute / n, NULL),
            squared: if(sqrt(squared / n) > rounding, squared / n, NULL)
        } AS scale
    FROM (
        SELECT
            unit, absolute, squared, 100 * 2 ** -52 * largest AS rounding,
            -- Two absent rows of zero are a change of zero.
            nullif(n_changes + if(lower(absent) = 'zero', until + 1 - period - n_places, 0), 0) AS n
        FROM running
        WHERE unit IS NOT NULL
    )
),

-- On a closed calendar the horizon counts rows: the actuals between the cutoff and the time, and
-- then the forecasts that are not yet due.
closed AS (
    SELECT
        unit, nth,
        1 + rows_before - first(rows_before) OVER in_unit
            + count(*) FILTER (nth > 0 AND until >= latest) OVER in_unit - (until >= latest)::INTEGER
            AS horizon
    FROM (
        SELECT *, coalesce(sum(n_rows) OVER (PARTITION BY id ORDER BY until ASC), 0) AS rows_before
        FROM (
            SELECT id, until, n_rows FROM stretches WHERE until IS NOT NULL
            UNION ALL BY NAME
            SELECT id, unit, nth, nextafter(moment, '-inf'::DOUBLE) AS until FROM points
            UNION ALL BY NAME
            SELECT
                id, unit, 0 AS nth, coalesce(origin, nextafter(moment, '-inf'::DOUBLE)) AS until
            FROM points
            WHERE nth = 1
        )
        WHERE lower(absent) = 'closed'
    ), setting
    WHERE unit IS NOT NULL
    WINDOW in_unit AS (PARTITION BY unit ORDER BY nth ASC)
),
-- Even rows whose gaps differ, as on a 4-4-5 calendar, are one step each.
lumpy AS (
    SELECT
        unit,
        greatest(any_value(round(_duckmetrics_steps(origin, first_target, stride, clock, false))), 1)
            AS first_horizon
    FROM points JOIN calendars USING (id)
    WHERE ahead.longest > ahead.shortest AND stride IS NOT NULL
    GROUP BY unit, clock
    HAVING _duckmetrics_is_even(_duckmetrics_spacing(gap), clock)
        AND bool_or(_duckmetrics_place(first_target, moment, stride, clock) IS NULL)
),
answers AS (
    SELECT
        points.unit, points.id, moment,
        n_rows IS NULL AND moment <= latest AS is_absent,
        if(is_absent AND lower(absent) = 'zero', 0, value) AS found,
        coalesce(
            closed.horizon,
            first_horizon + nth - 1,
            ceil(_duckmetrics_steps(origin, first_target, stride, clock, false))
                + _duckmetrics_place(first_target, moment, stride, clock),
            ceil(_duckmetrics_steps(origin, moment, stride, clock, false)),
            1 + round(_duckmetrics_steps(first_target, moment, stride, clock, true)),
            1
        )::BIGINT AS steps_ahead
    FROM points
    JOIN calendars USING (id)
    LEFT JOIN stretches ON stretches.id = points.id AND until = moment
    LEFT JOIN closed USING (unit, nth)
    LEFT JOIN lumpy USING (unit)
),

-- What cannot be read as its author meant it is refused. The first problem is the one raised.
problems(rank, problem) AS (
    SELECT 1, CASE
        WHEN (period >= 1 AND period = floor(period)) IS NOT TRUE
            THEN concat('period must be a whole number from 1 up, got ', period)
        WHEN lower(absent) NOT IN ('missing', 'zero', 'closed')
            THEN 'absent must be ''missing'', ''zero'' or ''closed'', got ' || absent
        WHEN step IS NOT NULL AND given_step IS NULL THEN 'step must be '
            || if(clock.day IS NULL, 'a number above 0', 'a length of time such as ''1 week''')
            || ', got ' || step::VARCHAR
        WHEN regexp_matches(actual_type, 'VARCHAR|ENUM|BLOB|DATE|TIME|INTERVAL|STRUCT|]')
            THEN 'actual must be numeric, got ' || actual_type
        WHEN actuals_clock.kind <> clock.kind THEN
            format('the forecasts'' target holds {}, but the actuals'' holds {}', clock.kind, actuals_clock.kind)
        WHEN cutoff_clock.kind <> clock.kind AND (FROM timed)
            THEN format('target holds {}, but cutoff holds {}', clock.kind, cutoff_clock.kind)
        WHEN absent IS NULL AND NOT EXISTS (FROM calendars WHERE has_rows)
            THEN 'no series of the forecasts is in the actuals: check series :=, or say what an absent row is with absent :='
    END
    FROM setting
    UNION ALL
    SELECT 0, 'a forecast' || _duckmetrics_of_series(key) || ' has no date or number as its target'
    FROM units WHERE moments[1] IS NULL
    UNION ALL
    SELECT 1, 'write the cutoff ' || run::VARCHAR || ' as 2024-01-31, or cast it to a date'
    FROM units WHERE origin IS NULL AND regexp_matches(run::VARCHAR, '^\d+([-/.])\w+[-/.]\d+')
    UNION ALL
    SELECT 2, CASE
        WHEN isinf(faulty) THEN 'an actual' || _duckmetrics_of_series(key) || ' has no date or number as its target'
        ELSE format(
            'the actuals repeat {}{}: add the rows up, or name the column that tells them apart with series :=',
            _duckmetrics_shown(faulty, clock), _duckmetrics_of_series(key)
        )
    END
    FROM stretches JOIN calendars USING (id) WHERE faulty <= last_target
    UNION ALL
    SELECT 3, format(
        'the actuals go from {} to {}{}, further than elsewhere{}',
        _duckmetrics_shown(arg_max(wide_from, spacing.width), clock),
        _duckmetrics_shown(arg_max(wide_to, spacing.width), clock),
        _duckmetrics_of_series(key), _duckmetrics_choices()
    )
    FROM stretches JOIN calendars USING (id)
    WHERE absent IS NULL AND until <= last_bound AND NOT _duckmetrics_is_even(past, clock)
    GROUP BY id, key, clock
    UNION ALL
    SELECT 4, format(
        'the actuals and the forecasts have different steps{}: add the finer ones up{}',
        _duckmetrics_of_series(key), replace(_duckmetrics_choices(), ': ', ', or ')
    )
    FROM calendars
    WHERE absent IS NULL AND (
        past.width >= 1.5 * ahead.shortest
        OR ahead.width >= 1.5 * past.shortest AND _duckmetrics_is_even(ahead, clock)
    )
    UNION ALL
    SELECT 5, format(
        'the actuals have no row for {}{}, which was forecast{}',
        _duckmetrics_shown(min(moment), clock), _duckmetrics_of_series(key), _duckmetrics_choices()
    )
    FROM answers JOIN calendars USING (id) WHERE absent IS NULL AND is_absent
    GROUP BY id, key, clock
    UNION ALL
    SELECT 6, _duckmetrics_stray(min(moment), key, clock)
    FROM points JOIN calendars USING (id)
    WHERE lower(absent) IN ('missing', 'zero') AND stride IS NOT NULL AND moment BETWEEN start AND latest
        AND _duckmetrics_place(start, moment, stride, clock) IS NULL
    GROUP BY id, key, clock
),
checked AS (
    SELECT key, run, unit, scale
    FROM units LEFT JOIN scales USING (unit)
    WHERE (
        SELECT error('ts_backtest: ' || first(problem ORDER BY rank ASC, encode(problem) ASC))
        FROM problems WHERE problem IS NOT NULL HAVING count(*) > 0
    ) IS NULL
)
SELECT
    COLUMNS(lambda name: NOT regexp_matches(name, '(?i)^(actual|horizon|scale|_duckmetrics_.*)$')),
    _duckmetrics_actual AS actual, _duckmetrics_horizon AS horizon, _duckmetrics_scale AS scale
FROM _duckmetrics_forecasts
LEFT JOIN checked AS _duckmetrics_units(_duckmetrics_key, _duckmetrics_run, _duckmetrics_unit, _duckmetrics_scale)
    ON series IS NOT DISTINCT FROM _duckmetrics_key AND cutoff IS NOT DISTINCT FROM _duckmetrics_run
LEFT JOIN (SELECT unit, moment, found, steps_ahead FROM answers)
    AS _duckmetrics_points(_duckmetrics_of, _duckmetrics_at, _duckmetrics_actual, _duckmetrics_horizon)
    ON _duckmetrics_unit = _duckmetrics_of AND _duckmetrics_moment(target) = _duckmetrics_at;
