-- Each point's actual and horizon.
WITH
-- On a closed calendar the horizon counts rows: the actuals between the cutoff and the time, and
-- then the forecasts that are not yet due.
closed AS (
    SELECT
        unit, nth,
        1 + rows_before - first(rows_before) OVER in_unit
            + count(*) FILTER (nth > 0 AND until >= latest) OVER in_unit
            - (until >= latest)::INTEGER AS horizon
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
    ), (SELECT any_value(latest) AS latest FROM calendars)
    WHERE unit IS NOT NULL
    WINDOW in_unit AS (PARTITION BY unit ORDER BY nth ASC)
),
-- Even rows whose gaps differ, as on a 4-4-5 calendar, are one step each.
lumpy AS (
    SELECT
        unit,
        greatest(min(round(_duckmetrics_steps(origin, first_target, stride, clock, false))), 1)
            AS first_horizon
    FROM points JOIN calendars USING (id)
    WHERE (ahead.longest > ahead.shortest OR has_lumpy_past) AND stride IS NOT NULL
    GROUP BY unit, clock
    HAVING _duckmetrics_is_even(_duckmetrics_spacing(gap), clock) AND (
        bool_or(_duckmetrics_place(first_target, moment, stride, clock) IS NULL)
        OR bool_and(has_lumpy_past AND coalesce(gap.longest < 1.5 * stride.length, true))
    )
)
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
