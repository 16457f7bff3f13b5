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

-- A leaderboard for each value of group_by, which the column group_key holds.
--
-- A unit is a series at a cutoff, and a point is one time of a unit. The names that stand beside
-- the caller's columns begin with _duckmetrics_.
CREATE MACRO ts_compare_by(
    source, score, actual, predicted, model, series, target, baseline, group_by,
    cutoff := NULL, weight := NULL, best := 0
) AS TABLE
WITH
_duckmetrics_source AS (FROM query_table(source)),
-- One row, with what is known of the metric. A column is named by the caller's spelling of it.
metric AS (
    SELECT
        spelling, unnest(traits), is_strict,
        CASE
            WHEN best IS NULL THEN error('ts_compare: best must be a number, got NULL')
            WHEN best::DOUBLE <> 0 THEN best::DOUBLE
            WHEN traits.usual_best IS NOT NULL THEN traits.usual_best
            ELSE error('ts_compare: say what ' || spelling || ' should be, such as best := 0.8')
        END AS ideal
    FROM (
        SELECT spelling, _duckmetrics_traits(spelling) AS traits
        FROM (
            SELECT alias(COLUMNS(*))
            FROM (SELECT score FROM (FROM _duckmetrics_source LIMIT 0) GROUP BY ())
        ) AS called(spelling)
    ),
    -- With nothing to compare, a lone leaderboard is an error, and a group has no scores.
    (SELECT typeof(first(group_by)) = '"NULL"' AS is_strict FROM (FROM _duckmetrics_source LIMIT 0))
),
-- A unit forecasts the time from its cutoff, or else from its first point, to its last point.
units AS (
    SELECT
        row_number() OVER () AS unit, group_key, key, run,
        least(any_value(origin), nextafter(min(moment), '-inf'::DOUBLE)) AS opens,
        max(moment) AS closes
    FROM (
        SELECT
            group_by AS group_key, series AS key, cutoff AS run,
            _duckmetrics_origin(cutoff, target) AS origin, _duckmetrics_moment(target) AS moment
        FROM _duckmetrics_source
    )
    GROUP BY group_key, key, run
),
boards AS (
    SELECT row_number() OVER (ORDER BY group_key ASC NULLS LAST) AS board, group_key
    FROM units
    GROUP BY group_key
),
numbered AS NOT MATERIALIZED (
    SELECT unit, board, units.* EXCLUDE (unit)
    FROM units JOIN boards ON units.group_key IS NOT DISTINCT FROM boards.group_key
),
keyed AS NOT MATERIALIZED (
    SELECT
        _duckmetrics_unit, _duckmetrics_board,
        target AS _duckmetrics_target,
        model::VARCHAR AS _duckmetrics_model,
        nullif(actual::DOUBLE, 'nan') AS _duckmetrics_actual,
        _duckmetrics_is_forecast(predicted, (SELECT takes_draws FROM metric)) AS _duckmetrics_made,
        _duckmetrics_source.*
    FROM _duckmetrics_source
    JOIN (SELECT unit, board, group_key, key, run FROM numbered) AS _duckmetrics_numbers(
        _duckmetrics_unit, _duckmetrics_board, _duckmetrics_group,
        _duckmetrics_key, _duckmetrics_run
    ) ON group_by IS NOT DISTINCT FROM _duckmetrics_group
        AND series IS NOT DISTINCT FROM _duckmetrics_key
        AND cutoff IS NOT DISTINCT FROM _duckmetrics_run
),

-- A model with no quantiles or draws is not ranked. The baseline is number 1; ties go by name.
made AS (
    SELECT
        _duckmetrics_board AS board, _duckmetrics_model AS name,
        bool_or(_duckmetrics_made) AS has_any,
        count(if(_duckmetrics_made, _duckmetrics_actual, NULL)) AS n_made
    FROM keyed
    GROUP BY _duckmetrics_board, _duckmetrics_model
),
models AS (
    SELECT
        *,
        row_number() OVER (ORDER BY is_ranked DESC, is_baseline DESC, encode(name) ASC) AS number
    FROM (SELECT name, bool_or(has_any) AS is_ranked, name = baseline::VARCHAR AS is_baseline
        FROM made GROUP BY name)
),

-- Models are judged on the points that all of them forecast.
points AS (
    SELECT
        _duckmetrics_unit AS unit, _duckmetrics_target AS moment,
        count(_duckmetrics_actual) > 0 AS is_known,
        count(if(_duckmetrics_made, _duckmetrics_actual, NULL)) AS n_made,
        list_unique(list(hash(_duckmetrics_model))) < count(*) AS is_repeated
    FROM keyed
    GROUP BY _duckmetrics_unit, _duckmetrics_target
),
-- One row, with the number of models that are ranked.
field AS (
    SELECT CASE
        WHEN count(name) < count(*) THEN error('ts_compare: a row has no model')
        WHEN count(*) > 0 AND bool_or(is_ranked AND is_baseline) IS NOT TRUE THEN error(concat(
            'ts_compare: the baseline ', baseline::VARCHAR, ' has no forecasts; the models are ',
            string_agg(name, ', ' ORDER BY number ASC)
        ))
        WHEN NOT bool_and(is_ranked) AND (SELECT is_strict AND of_points FROM metric) THEN error(
            'ts_compare: the model ' || min(name) FILTER (NOT is_ranked)
            || ' has no forecasts, so no point is common to all: leave its rows out'
        )
        WHEN any_value(repeated) IS NOT NULL THEN error(concat(
            'ts_compare: a model has two rows for ', any_value(repeated),
            ': remove one, or name the column that tells them apart with series := or cutoff :='
        ))
        ELSE count(*) FILTER (is_ranked)
    END AS size
    FROM models, (
        SELECT min(concat(moment::VARCHAR, _duckmetrics_of_series(key))) AS repeated
        FROM points JOIN units USING (unit)
        WHERE is_repeated
    )
),
partial(_duckmetrics_of, _duckmetrics_at) AS (
    SELECT unit, moment FROM points WHERE n_made < (FROM field)
),
common AS NOT MATERIALIZED (
    FROM keyed
    ANTI JOIN partial
        ON _duckmetrics_unit = _duckmetrics_of
        AND _duckmetrics_target IS NOT DISTINCT FROM _duckmetrics_at
    WHERE _duckmetrics_made
),
-- For a metric in the target's order, the other points keep their places, with nothing else in them.
blanks AS (
    SELECT DISTINCT target, _duckmetrics_unit, _duckmetrics_name AS _duckmetrics_model
    FROM keyed
    SEMI JOIN partial
        ON _duckmetrics_unit = _duckmetrics_of AND _duckmetrics_target = _duckmetrics_at
    CROSS JOIN (SELECT name AS _duckmetrics_name FROM models WHERE is_ranked)
    WHERE contains((SELECT lower(spelling) FROM metric WHERE in_time_order), lower(alias(target)))
),

-- WAPE and WQL are pooled: each unit counts by its volume. One with no volume has no score, yet its
-- errors count. So it borrows a row that has volume, whose own errors are then taken off.
unsold AS (
    SELECT _duckmetrics_unit AS unit
    FROM common
    WHERE (SELECT is_pooled FROM metric)
    GROUP BY _duckmetrics_unit
    HAVING coalesce(weight, sum(abs(_duckmetrics_actual))) = 0
),
loans AS (
    FROM common
    WHERE EXISTS (FROM unsold) AND _duckmetrics_actual <> 0
        AND NOT _duckmetrics_is_infinite(predicted)
    QUALIFY 1 = row_number() OVER (
        PARTITION BY _duckmetrics_model ORDER BY abs(_duckmetrics_actual) ASC
    )
),
scores AS (
    SELECT
        _duckmetrics_unit AS unit, _duckmetrics_model AS name,
        nullif(score::DOUBLE, 'nan') AS value,
        CASE
            WHEN typeof(weight) <> '"NULL"' THEN nullif(weight::DOUBLE, 'nan')
            WHEN (SELECT is_pooled FROM metric) THEN sum(abs(_duckmetrics_actual))
            ELSE 1
        END AS size,
        bool_or(_duckmetrics_is_infinite(predicted)) AS has_diverged
    FROM (
        FROM common
        UNION ALL BY NAME
        FROM blanks
        UNION ALL BY NAME  -- unit 0 is the borrowed row alone
        SELECT loans.* REPLACE (borrowers.unit AS _duckmetrics_unit)
        FROM loans, (FROM unsold UNION ALL SELECT 0) AS borrowers
    )
    GROUP BY _duckmetrics_unit, _duckmetrics_model
),
weighted AS (
    SELECT
        own.unit, number,
        CASE
            WHEN own.size < 0 THEN error('ts_compare: weight must be at least 0, got ' || own.size)
            WHEN unsold.unit IS NULL THEN own.value * nullif(own.size, 0)
            ELSE _duckmetrics_gain(loan.value * loan.size, own.value * own.size)
        END AS total,
        if(unsold.unit IS NULL, own.size, 0) AS size,
        -- An infinite forecast that leaves a score undefined, as it does sMAPE, gets the worst one.
        if(own.has_diverged, worst * own.size, NULL) AS otherwise
    FROM scores AS own
    JOIN models USING (name)
    LEFT JOIN unsold USING (unit)
    LEFT JOIN (FROM scores WHERE unit = 0) AS loan USING (name), metric
),
_duckmetrics_units AS MATERIALIZED (
    SELECT
        board, board AS part, key AS series, run AS cutoff, opens, closes, size AS weight,
        coalesce(totals, list_resize([]::DOUBLE[], (FROM field))) AS totals, ideal AS best
    FROM numbered
    LEFT JOIN (
        SELECT
            unit, arg_min(size, number) AS size,
            list(coalesce(total, otherwise) ORDER BY number ASC) AS totals
        FROM weighted
        GROUP BY unit
        HAVING count(total) > 0
    ) USING (unit), metric
),
tallies AS (
    SELECT board, count(DISTINCT unit) AS n_units, count(*) FILTER (is_known) AS n_known
    FROM points JOIN numbered USING (unit)
    GROUP BY board
)
SELECT
    group_key, name AS model,
    found.* EXCLUDE (board, model, place, n_scored, n_undefined),
    coalesce(n_scored, 0) AS n_scored,
    coalesce(n_undefined, n_units) AS n_undefined,
    n_known - coalesce(n_made, 0) AS n_missing
FROM boards
JOIN tallies USING (board)
JOIN models ON true  -- DuckDB 1.4 would write a CROSS JOIN to a backup as a comma
LEFT JOIN made USING (board, name)
LEFT JOIN _duckmetrics_leaderboard('_duckmetrics_units') AS found
    ON found.board = boards.board AND found.model = number
WHERE CASE
    WHEN number = 1 AND coalesce(n_scored, 0) = 0 AND (SELECT is_strict FROM metric) THEN error(
        'ts_compare: no series has a score for every model. It needs points with an actual and'
        || ' a forecast from each model, and for a scaled metric a history that changes'
    )
    ELSE (FROM field) > 0
END
ORDER BY boards.board ASC, place ASC NULLS LAST, number ASC;

-- A leaderboard of the models in a table with a row for each, on the points that all forecast.
CREATE MACRO ts_compare(
    source, score, actual, predicted, model, series, target, baseline,
    cutoff := NULL, weight := NULL, best := 0
) AS TABLE
SELECT _duckmetrics_board.* EXCLUDE (group_key)
-- This join adds nothing. It lets a backup create this macro before the one that it calls.
FROM (SELECT 1 FROM query_table(source) LIMIT 0)
POSITIONAL JOIN ts_compare_by(
    source, score, actual, predicted, model, series, target, baseline, NULL, cutoff, weight, best
) AS _duckmetrics_board;
