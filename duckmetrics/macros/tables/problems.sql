-- The first reason why its tables cannot be read as their author meant them.
WITH
-- Each table's step, as a whole. With one forecast in each unit, their times show it.
steps AS (
    SELECT
        *,
        coalesce(given_step, _duckmetrics_step_of(made.shortest, made.is_monthly, false, clock))
            AS own,
        _duckmetrics_step_of(seen.shortest, seen.is_monthly, false, clock) AS theirs
    FROM (
        SELECT *, if(within.shortest IS NULL, across, within) AS made
        FROM setting,
        (SELECT _duckmetrics_spacing(ahead) AS within, max(n_ahead) AS n_made FROM calendars),
        (SELECT _duckmetrics_spacing(whole) AS seen, max(n_rows) AS n_seen FROM (
            SELECT _duckmetrics_spacing(spacing) AS whole, sum(n_rows) AS n_rows
            FROM stretches GROUP BY id
        )),
        (SELECT _duckmetrics_spacing(gap) AS across FROM (
            SELECT _duckmetrics_gap(before, moment, clock) AS gap
            FROM (
                SELECT moment, lag(moment) OVER (ORDER BY moment ASC) AS before
                FROM (SELECT DISTINCT moments[1] AS moment FROM units)
            ), setting
        ))
    )
),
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
        WHEN actuals_clock.kind <> clock.kind THEN format(
            'the forecasts'' target holds {}, but the actuals'' holds {}',
            clock.kind, actuals_clock.kind
        )
        WHEN cutoff_clock.kind <> clock.kind AND is_timed
            THEN format('target holds {}, but cutoff holds {}', clock.kind, cutoff_clock.kind)
        WHEN absent IS NULL AND NOT EXISTS (FROM calendars WHERE has_rows)
            THEN 'no series of the forecasts is in the actuals: check series :=, or say what'
                || ' an absent row is with absent :='
    END
    FROM setting
    UNION ALL
    SELECT 0, 'a forecast' || _duckmetrics_of_series(key) || ' has no date or number as its target'
    FROM units WHERE moments[1] IS NULL
    UNION ALL
    SELECT 1, 'write the cutoff ' || run::VARCHAR || ' as 2024-01-31, or cast it to a date'
    FROM units WHERE origin IS NULL AND regexp_matches(run::VARCHAR, '^\d+[-/.]\w+[-/.]\d+')
    UNION ALL
    SELECT 2, CASE
        WHEN isinf(faulty)
            THEN 'an actual' || _duckmetrics_of_series(key) || ' has no date or number as its target'
        ELSE format(
            'the actuals repeat {}{}: add the rows up, or name the column that tells them apart'
            || ' with series :=',
            _duckmetrics_shown(faulty, clock), _duckmetrics_of_series(key)
        )
    END
    FROM stretches JOIN calendars USING (id) WHERE faulty <= last_target
    UNION ALL
    SELECT 2, format(
        '{} seems to be a date written as a number: make the times dates, count the rows with'
        || ' absent := ''closed'', or say that they are mere numbers with step := 1',
        max(moment)::BIGINT
    )
    FROM points JOIN calendars USING (id)
    WHERE clock.day IS NULL AND step IS NULL AND lower(absent) IS DISTINCT FROM 'closed'
    HAVING bool_and(_duckmetrics_is_coded_date(moment) AND _duckmetrics_is_coded_date(start))
        AND bool_or(least(origin, start, first_target) < moment - moment % 100)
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
    -- A month's total must not meet the value of its first day, whatever an absent row is.
    SELECT 4, 'the actuals and the forecasts have different steps: add the finer ones up, or if'
        || ' each row is for the shorter step alone, say so with step :='
    FROM steps
    WHERE own.length >= 1.5 * theirs.length AND (
        own.months > 0 AND theirs.months = 0 OR _duckmetrics_is_period(own, clock)
            AND (given_step IS NOT NULL OR n_made >= 3 AND _duckmetrics_is_even(made, clock))
    ) OR theirs.length >= 1.5 * own.length AND given_step IS NULL AND n_made > 1 AND n_seen >= 4
        AND _duckmetrics_is_period(theirs, clock)
        AND (_duckmetrics_is_even(seen, clock) OR theirs.months > 0 AND own.length <= clock.day)
    UNION ALL
    SELECT 4, format(
        'the forecast for {}{} has no actual, as those are dated by the other end of the month,'
        || ' like {}: date both tables alike',
        _duckmetrics_shown(min(moment), clock), _duckmetrics_of_series(key),
        _duckmetrics_shown(start, clock)
    )
    FROM answers JOIN calendars USING (id)
    WHERE is_absent AND stride.months > 0 AND abs(
        day(_duckmetrics_date(start, clock)) - day(_duckmetrics_date(moment, clock))
    ) > 20
    GROUP BY id, key, start, clock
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
    WHERE lower(absent) IN ('missing', 'zero') AND stride IS NOT NULL
        AND moment BETWEEN start AND latest
        AND _duckmetrics_place(start, moment, stride, clock) IS NULL
    GROUP BY id, key, clock
)
SELECT problem
FROM problems
WHERE problem IS NOT NULL
ORDER BY rank ASC, encode(problem) ASC
LIMIT 1
