-- The forecast in a row as a list, whether it is one number, or quantiles or draws.
CREATE MACRO _duckmetrics_as_list(predicted) AS
CASE
    WHEN typeof(predicted) LIKE '%]' THEN TRY_CAST(predicted AS DOUBLE[])
    ELSE [predicted::DOUBLE]
END;

-- A forecast needs all of its quantiles, or any of its draws. NaN sorts above infinity.
CREATE MACRO _duckmetrics_is_forecast(predicted, are_draws) AS
coalesce(
    CASE
        WHEN typeof(predicted) NOT LIKE '%]' THEN predicted::DOUBLE <= 'inf'::DOUBLE
        WHEN are_draws THEN list_min(_duckmetrics_as_list(predicted)) <= 'inf'::DOUBLE
        ELSE list_max(_duckmetrics_as_list(predicted)) <= 'inf'::DOUBLE
            AND list_count(_duckmetrics_as_list(predicted)) = len(_duckmetrics_as_list(predicted))
    END,
    false
);

CREATE MACRO _duckmetrics_is_infinite(predicted) AS
CASE
    WHEN typeof(predicted) NOT LIKE '%]' THEN isinf(predicted::DOUBLE)
    ELSE list_has_any(_duckmetrics_as_list(predicted), ['inf'::DOUBLE, '-inf'::DOUBLE])
END;

-- A leaderboard of the models in a table with a row for each, on the points that all forecast.
--
-- A unit is a series at a cutoff. The names that stand beside the caller's columns begin with
-- _duckmetrics_.
CREATE MACRO ts_compare(
    source, score, actual, predicted, model, series, target, baseline,
    cutoff := NULL, weight := NULL, best := 0
) AS TABLE
WITH
_duckmetrics_source AS (FROM query_table(source)),
-- One row, with what is known of the metric. A column is named by the caller's spelling of it.
metric AS (
    SELECT
        spelling, unnest(traits),
        CASE
            WHEN best IS NULL THEN error('ts_compare: best must be a number, got NULL')
            WHEN best <> 0 THEN best::DOUBLE
            WHEN traits.usual_best IS NOT NULL THEN traits.usual_best
            ELSE error('ts_compare: say what ' || spelling || ' should be, such as best := 0.8')
        END AS ideal
    FROM (
        SELECT alias(COLUMNS(*)) AS spelling
        FROM (SELECT score FROM (FROM _duckmetrics_source LIMIT 0) GROUP BY ())
    ), (SELECT _duckmetrics_traits(spelling) AS traits)
),
keyed AS NOT MATERIALIZED (
    SELECT
        series AS _duckmetrics_series,
        cutoff AS _duckmetrics_cutoff,
        target AS _duckmetrics_target,
        model::VARCHAR AS _duckmetrics_model,
        _duckmetrics_origin(cutoff, target) AS _duckmetrics_origin,
        nullif(actual::DOUBLE, 'nan') AS _duckmetrics_actual,
        _duckmetrics_is_forecast(predicted, (SELECT takes_draws FROM metric)) AS _duckmetrics_made,
        *
    FROM _duckmetrics_source
),
-- A model that forecast nothing is not ranked. The baseline is number 1, and ties go by name.
models AS (
    SELECT
        coalesce(_duckmetrics_model, error('ts_compare: a row has no model')) AS name,
        count(_duckmetrics_actual) FILTER (_duckmetrics_made) AS n_made,
        bool_or(_duckmetrics_made) AS is_ranked,
        row_number() OVER (
            ORDER BY
                bool_or(_duckmetrics_made) DESC,
                _duckmetrics_model = (SELECT baseline::VARCHAR) DESC,
                encode(_duckmetrics_model) ASC
        ) AS number
    FROM keyed
    GROUP BY _duckmetrics_model
),
field AS (
    SELECT
        CASE
            WHEN bool_or(is_ranked AND name = baseline::VARCHAR) THEN count(*) FILTER (is_ranked)
            ELSE error(format(
                'ts_compare: the baseline {} has no forecasts; the models are {}',
                coalesce(baseline::VARCHAR, 'NULL'), coalesce(list_sort(list(name), 'ASC'), [])
            ))
        END AS size
    FROM models
),
points AS (
    SELECT
        _duckmetrics_series AS key, _duckmetrics_cutoff AS run, _duckmetrics_target AS moment,
        any_value(_duckmetrics_origin) AS origin,
        count(_duckmetrics_actual) > 0 AS is_known,
        count(_duckmetrics_actual) FILTER (_duckmetrics_made) = (FROM field) AS is_common
    FROM keyed
    GROUP BY _duckmetrics_series, _duckmetrics_cutoff, _duckmetrics_target
    HAVING list_unique(list(hash(_duckmetrics_model))) = count(*) OR error(format(
        'ts_compare: a model has two rows for {}{}: remove one, or name the column that tells them'
        || ' apart with series := or cutoff :=',
        coalesce(_duckmetrics_target::VARCHAR, 'NULL'), _duckmetrics_of_series(_duckmetrics_series)
    ))
),
common AS NOT MATERIALIZED (
    FROM keyed
    ANTI JOIN (FROM points WHERE NOT is_common) AS partial
        ON _duckmetrics_series IS NOT DISTINCT FROM partial.key
        AND _duckmetrics_cutoff IS NOT DISTINCT FROM partial.run
        AND _duckmetrics_target IS NOT DISTINCT FROM partial.moment
    WHERE _duckmetrics_made
),

-- WAPE and WQL are pooled: each unit counts by its volume. One with no volume has no score, yet its
-- errors count. So it borrows a row that has volume, whose own errors are then taken off.
unsold AS (
    SELECT _duckmetrics_series AS key, _duckmetrics_cutoff AS run
    FROM common
    WHERE (SELECT is_pooled FROM metric)
    GROUP BY _duckmetrics_series, _duckmetrics_cutoff
    HAVING coalesce(weight, sum(abs(_duckmetrics_actual))) = 0
),
loans AS (
    FROM common
    WHERE (SELECT is_pooled FROM metric) AND EXISTS (FROM unsold)
        AND _duckmetrics_actual <> 0 AND NOT _duckmetrics_is_infinite(predicted)
    QUALIFY 1 = row_number() OVER (
        PARTITION BY _duckmetrics_model
        ORDER BY abs(_duckmetrics_actual) ASC, hash(_duckmetrics_series, _duckmetrics_target) ASC
    )
),
scores AS (
    SELECT
        _duckmetrics_series AS key, _duckmetrics_cutoff AS run, _duckmetrics_model AS name,
        max(_duckmetrics_role) AS role,
        nullif(score::DOUBLE, 'nan') AS value,
        CASE
            WHEN typeof(weight) <> '"NULL"' THEN nullif(weight::DOUBLE, 'nan')
            WHEN (SELECT is_pooled FROM metric) THEN sum(abs(_duckmetrics_actual))
            ELSE 1
        END AS size,
        bool_or(_duckmetrics_is_infinite(predicted)) AS has_diverged
    FROM (
        -- The roles: 0 for a unit's own row, 1 for a borrowed one, 2 for that row alone.
        SELECT 0 AS _duckmetrics_role, * FROM common
        UNION ALL
        SELECT 1, loans.* REPLACE (unsold.key AS _duckmetrics_series, unsold.run AS _duckmetrics_cutoff)
        FROM loans, unsold
        UNION ALL
        SELECT 2, * FROM loans
    )
    GROUP BY _duckmetrics_series, _duckmetrics_cutoff, _duckmetrics_model, _duckmetrics_role = 2
),
weighted AS (
    SELECT
        own.key, own.run, number,
        CASE
            WHEN own.size < 0 THEN error('ts_compare: weight must be at least 0, got ' || own.size)
            WHEN own.role = 1 THEN _duckmetrics_gain(loan.value * loan.size, own.value * own.size)
            ELSE own.value * nullif(own.size, 0)
        END AS total,
        if(own.role = 1, 0, own.size) AS size,
        -- An infinite forecast that leaves a score undefined, as it does sMAPE, gets the worst one.
        if(own.has_diverged, worst * own.size, NULL) AS otherwise
    FROM scores AS own
    JOIN models USING (name)
    LEFT JOIN (FROM scores WHERE role = 2) AS loan USING (name), metric
    WHERE own.role < 2
),
_duckmetrics_units AS MATERIALIZED (
    SELECT
        0 AS board, 0 AS part, spans.key AS series, spans.run AS cutoff, opens, closes,
        size AS weight, ideal AS best,
        coalesce(totals, list_resize([]::DOUBLE[], (FROM field))) AS totals
    FROM (
        SELECT
            key, run,
            least(any_value(origin), nextafter(min(_duckmetrics_moment(moment)), '-inf'::DOUBLE)) AS opens,
            max(_duckmetrics_moment(moment)) AS closes
        FROM points
        GROUP BY key, run
    ) AS spans
    LEFT JOIN (
        SELECT
            key, run, arg_min(size, number) AS size,
            list(coalesce(total, otherwise) ORDER BY number ASC) AS totals
        FROM weighted
        GROUP BY key, run
        HAVING count(total) > 0
    ) AS found
        ON spans.key IS NOT DISTINCT FROM found.key AND spans.run IS NOT DISTINCT FROM found.run,
    metric
)
SELECT
    name AS model,
    board.* EXCLUDE (board, model, place, n_scored, n_undefined),
    coalesce(n_scored, 0) AS n_scored,
    coalesce(n_undefined, (SELECT count(*) FROM _duckmetrics_units)) AS n_undefined,
    (SELECT count(*) FROM points WHERE is_known) - n_made AS n_missing
FROM models
LEFT JOIN _duckmetrics_leaderboard(_duckmetrics_units) AS board ON board.model = number
WHERE (FROM field) > 0
ORDER BY place ASC NULLS LAST, number ASC;
