-- Each unit's scale, from the changes over one period in its history.
WITH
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
    WHERE start <= bound AND (origin IS NOT NULL OR NOT is_timed)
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
        WINDOW in_season AS (
            PARTITION BY id, place % greatest(period::BIGINT, 1) ORDER BY place ASC
        )
    )
),
changes AS (
    SELECT
        id, greatest(place, first_ending) AS until,
        count(value - earlier) AS n_changes, count(*) AS n_places,
        sum(abs(value - earlier)) AS absolute,
        sum((value - earlier) * (value - earlier)) AS squared,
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
        FROM stretches JOIN calendars USING (id)
        WHERE coalesce(lower(absent), 'closed') = 'closed' AND until <= last_bound
        UNION ALL BY NAME
        FROM changes
        UNION ALL BY NAME
        SELECT unit, id, ending AS until FROM ends
    )
    WINDOW so_far AS (PARTITION BY id ORDER BY until ASC)
)
-- A scale that is no more than the rounding of the values is none.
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
