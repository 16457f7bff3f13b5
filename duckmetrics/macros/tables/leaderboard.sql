-- How far a score is from the best. A log score has no best: the lower it is the better.
CREATE MACRO _duckmetrics_loss(total, weight, best) AS
CASE WHEN isinf(best) THEN -sign(best) * total ELSE abs(total - best * weight) END;

-- Losses that agree to 12 digits differ only by the order in which their errors were added up.
CREATE MACRO _duckmetrics_gain(loss, rival) AS
CASE
    WHEN loss = rival OR abs(rival - loss) < 1e-12 * abs(rival) THEN 0
    ELSE rival - loss
END;

-- The standard error of a difference. An infinite one is certain, and that of two infinities is
-- unknown.
CREATE MACRO _duckmetrics_spread(difference, variance) AS
CASE WHEN isinf(difference) THEN 0 WHEN NOT isnan(variance) THEN sqrt(variance) END;

CREATE MACRO _duckmetrics_t(difference, spread) AS
CASE
    WHEN spread = 0 THEN if(difference = 0, 0, 'inf'::DOUBLE)
    ELSE abs(difference) / spread
END;

-- The statistics of ts_compare and of Python's compare. `units` has a row for each series and
-- cutoff, with these columns:
--
--   board, part     Each board is ranked alone. Its figures are the means of its parts' figures.
--   series, cutoff  Any keys.
--   opens, closes   The unit forecasts the time after `opens`, up to `closes`.
--   weight          What the unit counts by.
--   totals          Each model's score times the weight, or NULL. The baseline comes first.
--   best            The best score.
--
-- The result has a row for each board and model, which is a place in `totals`.
CREATE MACRO _duckmetrics_leaderboard(units) AS TABLE
WITH
-- A unit counts only if every model has a score, so none gains by what it leaves undefined.
judged AS NOT MATERIALIZED (
    SELECT *, list_count(totals) = len(totals) AS counts FROM query_table(units)
),
sums AS (
    SELECT
        board, part, model, best,
        count(*) FILTER (counts) AS n,
        count(*) - count(total) AS n_undefined,
        sum(if(counts, total, NULL)) AS total,
        sum(if(counts, _duckmetrics_loss(total, weight, best), NULL)) AS loss,
        nullif(sum(if(counts, weight, NULL)), 0) AS weight
    FROM (SELECT *, unnest(totals) AS total, generate_subscripts(totals, 1) AS model FROM judged)
    GROUP BY board, part, model, best
),
means AS (
    SELECT
        board, model, best,
        -- Errors of opposite sign in different series must not cancel.
        avg(if(best = 0, loss, total) / weight) AS score,
        avg(loss / weight) AS loss,
        sum(n)::BIGINT AS n_scored,
        sum(n_undefined)::BIGINT AS n_undefined,
        count(weight) = count(*) AS is_scored,
        min(n) > 1 AS is_testable
    FROM sums
    GROUP BY board, model, best
),
-- The baseline keeps its place in a tie.
ranked AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY board
            ORDER BY if(is_scored, printf('%.11e', loss)::DOUBLE, 0) ASC, model ASC
        ) AS place
    FROM means
),

-- Chance may lie in the series, or in the dates, as when a holiday moves every series at once. So
-- the units are clustered in two ways: by series, and by blocks of neighbouring cutoffs. A block
-- holds as many cutoffs as overlap in time.
cutoffs AS (
    SELECT part, cutoff, min(opens) AS opens, max(closes) AS closes
    FROM judged
    WHERE counts
    GROUP BY part, cutoff
),
overlap AS (
    SELECT part, greatest(max(open), 1)::BIGINT AS size
    FROM (
        SELECT part, sum(change) OVER (PARTITION BY part ORDER BY moment ASC NULLS LAST) AS open
        FROM (
            SELECT part, unnest([opens, closes]) AS moment, unnest([1, -1]) AS change FROM cutoffs
        )
    )
    GROUP BY part
),
blocks AS (
    SELECT
        part, cutoff, count(*) OVER everything = 1 AS is_alone,
        (row_number() OVER in_order - 1) * greatest(count(*) OVER everything // size, 2)
            // count(*) OVER everything AS block
    FROM cutoffs JOIN overlap USING (part)
    WINDOW
        in_order AS (PARTITION BY part ORDER BY opens ASC NULLS LAST, cutoff ASC NULLS LAST),
        everything AS (PARTITION BY part)
),
parts AS (
    SELECT
        part,
        list(sums.loss / n ORDER BY model ASC) AS usual,
        any_value(model) FILTER (place = 1) AS leader
    FROM sums JOIN ranked USING (board, model)
    WHERE is_scored
    GROUP BY part
),
placed AS NOT MATERIALIZED (
    SELECT
        judged.part, series, block, is_alone, usual, leader,
        list_transform(totals, lambda total: _duckmetrics_loss(total, weight, best)) AS losses
    FROM judged
    JOIN blocks ON blocks.part = judged.part AND blocks.cutoff IS NOT DISTINCT FROM judged.cutoff
    JOIN parts ON parts.part = judged.part
    WHERE counts
),
-- For each unit and model: how much more than usual it loses by, to the baseline and to the
-- leader, and the share of the other models that it beats. A tie is a half.
entries AS NOT MATERIALIZED (
    SELECT
        part, series, block, is_alone, model,
        loss - usual_loss - of_baseline AS to_baseline,
        loss - usual_loss - of_leader AS to_leader,
        (list_sum(list_transform(losses, lambda it: (it > high)::INT + (it >= low)::INT)) - 1)
            / nullif(2 * len(losses) - 2, 0)::DOUBLE AS wins
    FROM (
        SELECT
            *,
            least(loss * (1 - 1e-12), loss * (1 + 1e-12)) AS low,
            greatest(loss * (1 - 1e-12), loss * (1 + 1e-12)) AS high
        FROM (
            SELECT
                *, unnest(losses) AS loss, unnest(usual) AS usual_loss,
                generate_subscripts(losses, 1) AS model
            FROM (
                SELECT
                    *,
                    losses[1] - usual[1] AS of_baseline, losses[leader] - usual[leader] AS of_leader
                FROM placed
            )
        )
    )
),
-- With one cutoff each series is one unit, and there is nothing to add up.
clusters AS (
    SELECT part, model, 0 AS way, 1 AS size, to_baseline, to_leader, wins
    FROM entries
    WHERE is_alone
    UNION ALL
    SELECT part, model, grouping(series), count(*), sum(to_baseline), sum(to_leader), sum(wins)
    FROM entries
    WHERE NOT is_alone
    GROUP BY part, model, GROUPING SETS (series, block)
),
-- The variance of each total, from how its clusters differ. Weights count as part of what varies,
-- so one heavy series cannot prove a difference alone.
variances AS (
    SELECT
        part, model, way,
        nullif(count(*) - 1, 0)::DOUBLE AS df,
        sum(wins) / sum(size) AS win_rate,
        sum(to_baseline * to_baseline) * (1 + 1 / df) AS to_baseline,
        sum(to_leader * to_leader) * (1 + 1 / df) AS to_leader,
        -- A few wins out of a few are no certainty: they vary at least as a win and a loss do.
        greatest(
            sum(wins * wins) - win_rate * (2 * sum(wins * size) - win_rate * sum(size * size)), 0.5
        ) * (1 + 1 / df) AS wins
    FROM clusters
    GROUP BY part, model, way
),
-- The levels of a hierarchy move together, so their standard errors add up.
spreads AS (
    SELECT
        board, model,
        min(df) AS df,
        avg(win_rate) AS win_rate,
        (sum(sqrt(to_baseline) / weight) / count(*)) ^ 2 AS to_baseline,
        (sum(sqrt(to_leader) / weight) / count(*)) ^ 2 AS to_leader,
        sum(sqrt(wins) / n) / count(*) AS of_wins
    FROM variances JOIN sums USING (part, model)
    GROUP BY board, model, way
),
differences AS (
    SELECT
        *,
        first(loss) OVER (PARTITION BY board ORDER BY model ASC) AS baseline,
        _duckmetrics_gain(loss, baseline) AS gain,
        _duckmetrics_gain(loss, first(loss) OVER (PARTITION BY board ORDER BY place ASC)) AS deficit
    FROM ranked
),
-- The wider of the two t intervals, and so the larger of the two p-values.
tests AS (
    SELECT
        board, model,
        any_value(win_rate) AS win_rate,
        max(t_975 * of_gain) AS gain_margin,
        max(t_975 * of_wins) AS win_margin,
        max(p) FILTER (rival = 'baseline') AS p_value,
        max(p) FILTER (rival = 'leader') AS p_leader
    FROM (
        SELECT
            *,
            nullif(_duckmetrics_t_975(df), 'nan') AS t_975,
            nullif(_duckmetrics_t_tail(t, df), 'nan') AS p
        FROM (
            SELECT
                board, model, win_rate, of_wins,
                if(is_testable, df, NULL) AS df,
                _duckmetrics_spread(gain, to_baseline) AS of_gain,
                unnest(['baseline', 'leader']) AS rival,
                unnest([
                    _duckmetrics_t(gain, of_gain),
                    _duckmetrics_t(deficit, _duckmetrics_spread(deficit, to_leader))
                ]) AS t
            FROM spreads JOIN differences USING (board, model)
        )
    )
    GROUP BY board, model
),
-- Nothing is a share of a baseline that loses nothing.
skills AS (
    SELECT
        * REPLACE (if(is_scored, score, NULL) AS score),
        CASE
            WHEN NOT is_scored THEN NULL
            WHEN gain = 0 THEN 0
            WHEN isinf(baseline) THEN sign(baseline)
            ELSE gain / nullif(abs(baseline), 0)
        END AS skill,
        if(gain_margin = 0, 0, gain_margin / nullif(abs(baseline), 0)) AS skill_margin,
        if(place > 1, p_leader, NULL) AS p_rival,
        count(p_rival) OVER (PARTITION BY board ORDER BY p_rival DESC) AS rivals_left
    FROM differences LEFT JOIN tests USING (board, model)
)
SELECT
    board, model, place, score, skill, win_rate,
    skill - skill_margin AS skill_low,
    if(skill + skill_margin > 1 AND isfinite(best), 1, skill + skill_margin) AS skill_high,
    if(win_rate - win_margin < 0, 0, win_rate - win_margin) AS win_rate_low,
    if(win_rate + win_margin > 1, 1, win_rate + win_margin) AS win_rate_high,
    if(skill IS NULL, NULL, p_value) AS p_value,
    -- Holm's correction.
    CASE WHEN p_rival IS NOT NULL THEN
        least(max(p_rival * rivals_left) OVER (PARTITION BY board ORDER BY p_rival ASC), 1)
    END AS p_best,
    if(is_scored, n_scored, 0) AS n_scored,
    n_undefined
FROM skills;
