-- A row for each series that was forecast, with how it is spaced and its step.
WITH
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
        FROM stretches JOIN timelines USING (id)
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
)
-- Unless absent or step is given, a series that is long enough to show a step keeps its own.
SELECT
    timelines.* REPLACE (coalesce(start, since) AS start),
    past, ahead, n_ahead, clock, latest, is_timed, since IS NOT NULL AS has_rows,
    CASE
        WHEN absent IS NULL AND step IS NULL AND (
            n_past >= 4 AND _duckmetrics_is_even(past, clock)
            OR n_ahead >= 4 AND _duckmetrics_is_even(ahead, clock)
        ) THEN _duckmetrics_step_of(
            own.shortest, own.is_monthly,
            NOT own.on_weekend AND (own.longest > 2.5 * clock.day OR table_step.weekdays), clock
        )
        ELSE table_step
    END AS stride,
    absent IS NULL AND step IS NULL AND NOT whole.is_monthly
        AND whole.longest - whole.shortest >= clock.day AND whole.longest < 1.5 * whole.shortest
        AS has_lumpy_past
FROM timelines
JOIN spacings USING (id)
LEFT JOIN (SELECT id, min(since) AS since FROM stretches GROUP BY id) USING (id),
    setting, table_step
WHERE last_target IS NOT NULL
