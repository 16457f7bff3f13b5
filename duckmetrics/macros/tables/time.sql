-- What ts_backtest and ts_compare know of time. A moment is a DOUBLE: a plain number as it is, or
-- the microseconds since 1970. Nothing here reads the TimeZone setting.
CREATE MACRO _duckmetrics_moment(value) AS
CASE
    WHEN typeof(value) = 'VARCHAR' THEN epoch_us(TRY_CAST(value::VARCHAR AS TIMESTAMP))
    -- An instant stays one: a setting can forbid a cast to local time, even in a branch not taken.
    WHEN regexp_matches(typeof(value), '^(DATE|TIMESTAMP)') THEN epoch_us(cast_to_type(
        value,
        from_json('null', if(
            regexp_matches(typeof([value]), '^TIMESTAMP( WITH|TZ)'), '"TIMESTAMPTZ"', '"TIMESTAMP"'
        ))
    ))
    ELSE TRY_CAST(value AS DOUBLE)
END;

-- The kind of time, and the length of its day. An instant falls on its local date once `shift` is
-- added, and this one suits midnight anywhere.
CREATE MACRO _duckmetrics_clock(type) AS
CASE
    WHEN regexp_matches(type, '^TIMESTAMP( WITH|TZ)')
        THEN {kind: 'times with a time zone', day: 864e8::DOUBLE, shift: 14 * 36e8::DOUBLE}
    WHEN regexp_matches(type, '^(DATE|TIMESTAMP|VARCHAR)')
        THEN {kind: 'dates or local times', day: 864e8::DOUBLE, shift: 0}
    ELSE {kind: 'numbers', day: NULL, shift: 0}
END;

-- The cutoff as a moment. It is NULL for a mere label: a name, a fold, or a number beside dates.
CREATE MACRO _duckmetrics_origin(cutoff, target) AS
CASE
    WHEN NOT regexp_matches(lower(alias(cutoff)), '^"?(fold|window|split)"?$')
        AND _duckmetrics_clock(typeof(cutoff)).day
            IS NOT DISTINCT FROM _duckmetrics_clock(typeof(target)).day
    THEN _duckmetrics_moment(cutoff)
END;

-- Whole days from a Monday: 1970 began on a Thursday.
CREATE MACRO _duckmetrics_days(moment, clock) AS
floor((moment + clock.shift) / clock.day)::INTEGER + 3;

-- From 0 for Monday to 6 for Sunday.
CREATE MACRO _duckmetrics_weekday(moment, clock) AS
(_duckmetrics_days(moment, clock) + 7000000) % 7;

CREATE MACRO _duckmetrics_date(moment, clock) AS
DATE '1969-12-29' + _duckmetrics_days(moment, clock);

-- Whether two dates are whole months apart: on one day of the month, or both near a month's turn.
CREATE MACRO _duckmetrics_is_monthly(earlier, later) AS
day(earlier) = day(later) OR greatest(day(earlier + 4), day(later + 4)) <= 8;

-- How a row stands to the one before it. A weekend's `width` is just short of an uneven gap.
CREATE MACRO _duckmetrics_gap(before, moment, clock) AS
{
    shortest: nullif(moment - before, 0),
    longest: moment - before,
    width: CASE
        WHEN abs(moment - before - 3 * clock.day) <= clock.day / 24
            AND _duckmetrics_weekday(moment, clock) = 0 THEN 1.4 * clock.day
        ELSE moment - before
    END,
    on_weekend: _duckmetrics_weekday(moment, clock) > 4,
    is_monthly: CASE
        WHEN moment - before >= 27 * clock.day THEN _duckmetrics_is_monthly(
            _duckmetrics_date(before, clock), _duckmetrics_date(moment, clock)
        )
        WHEN moment > before THEN false
    END
};

-- An aggregate: many of those gaps as one, or many such summaries as one.
CREATE MACRO _duckmetrics_spacing(gap) AS
{
    shortest: min(gap.shortest), longest: max(gap.longest), width: max(gap.width),
    on_weekend: bool_or(gap.on_weekend), is_monthly: bool_and(gap.is_monthly)
};

CREATE MACRO _duckmetrics_is_even(spacing, clock) AS
coalesce(spacing.longest < 1.5 * spacing.shortest, true) OR coalesce(
    NOT spacing.on_weekend AND spacing.shortest > 0.9 * clock.day
        AND spacing.width < 1.5 * clock.day,
    false
);

-- A step is a length, with the months in it if it is whole months. `weekdays` skips weekends.
-- Daylight saving makes a day an hour longer or shorter.
CREATE MACRO _duckmetrics_step_of(gap, is_monthly, skips_weekends, clock) AS
CASE
    WHEN is_monthly AND gap >= 27 * clock.day THEN {
        length: round(gap / clock.day / 30.436875) * 30.436875 * clock.day,
        months: round(gap / clock.day / 30.436875),
        weekdays: false
    }
    WHEN abs(gap - greatest(round(gap / clock.day), 1) * clock.day) <= clock.day / 24 THEN {
        length: round(gap / clock.day) * clock.day,
        months: 0,
        weekdays: skips_weekends AND round(gap / clock.day) = 1
    }
    WHEN gap > 0 THEN {length: gap, months: 0, weekdays: false}
END;

-- The step that a caller wrote: a number, an interval, or words such as '1 week' or 'month'.
CREATE MACRO _duckmetrics_step_given(words, clock) AS
CASE
    WHEN clock.day IS NULL THEN _duckmetrics_step_of(TRY_CAST(words AS DOUBLE), false, false, clock)
    WHEN TRY_CAST(words AS DOUBLE) IS NULL THEN _duckmetrics_step_of(
        1e6 * epoch(TRY_CAST(
            regexp_replace(replace(words, 'weekday', 'day'), '^[a-z]', '1 \0') AS INTERVAL
        )),
        regexp_matches(words, 'mon|quarter|year'), contains(words, 'weekday'), clock
    )
END;

-- A Saturday or Sunday lies just before the Monday.
CREATE MACRO _duckmetrics_weekdays_to(moment, clock) AS
5 * floor(_duckmetrics_days(moment, clock) / 7.0::DOUBLE)
    + least(_duckmetrics_weekday(moment, clock), 5 - 1e-4);

-- 1 for the first weekday of a month, -1 for the last.
CREATE MACRO _duckmetrics_month_edge(date) AS
CASE
    WHEN isodow(date) > 5 THEN NULL
    WHEN day(date) <= if(isodow(date) = 1, 3, 1) THEN 1
    WHEN month(date + if(isodow(date) = 5, 3, 1)) <> month(date) THEN -1
END;

-- A start on its month's last day counts as the 31st, and with `to_month_end` so does a finish.
CREATE MACRO _duckmetrics_months(start, finish, to_month_end) AS
12 * (year(finish) - year(start)) + month(finish) - month(start) + CASE
    WHEN _duckmetrics_month_edge(start) = _duckmetrics_month_edge(finish) THEN 0
    ELSE if(to_month_end AND day(finish + 1) = 1, 31, day(finish))
        - if(day(start + 1) = 1, 31, day(start))
END / 31.0::DOUBLE;

-- The steps from start to finish, with their fraction.
CREATE MACRO _duckmetrics_steps(start, finish, step, clock, to_month_end) AS
round(
    CASE
        WHEN step.months > 0 THEN _duckmetrics_months(
            _duckmetrics_date(start, clock), _duckmetrics_date(finish, clock), to_month_end
        ) / step.months
        WHEN step.weekdays
            THEN _duckmetrics_weekdays_to(finish, clock) - _duckmetrics_weekdays_to(start, clock)
        WHEN clock.shift <> 0 AND step.length >= clock.day AND finish - start > clock.day / 2
            AND abs(finish - start - round((finish - start) / clock.day) * clock.day) = 36e8
            THEN round((finish - start) / clock.day) * clock.day / step.length
        ELSE (finish - start) / step.length
    END,
    9
);

-- The whole steps from a series' first row to another, or NULL if it lies between two steps.
CREATE MACRO _duckmetrics_place(start, moment, step, clock) AS
CASE
    WHEN step.weekdays THEN CASE
        WHEN _duckmetrics_weekday(moment, clock) < 5
        THEN _duckmetrics_weekdays_to(moment, clock) - _duckmetrics_weekdays_to(start, clock)
    END
    WHEN abs(moment - start - round((moment - start) / step.length) * step.length) <= CASE
        WHEN step.months > 0 THEN 5 * clock.day
        WHEN step.length >= clock.day THEN clock.day / 24
        ELSE step.length / 1e6
    END THEN round((moment - start) / step.length)
END;

-- Whether a step is one that rows are commonly totals for.
CREATE MACRO _duckmetrics_is_period(step, clock) AS
step.months IN (1, 3, 12) OR step.length IN (clock.day, 7 * clock.day);

-- Whether a number reads as a year with its month or week, or as a year, a month and a day.
CREATE MACRO _duckmetrics_is_coded_date(number) AS
number BETWEEN 190001 AND 219953 AND number % 100 BETWEEN 1 AND 53
OR number BETWEEN 19000101 AND 21991231 AND number % 10000 BETWEEN 101 AND 1231
    AND number % 100 <= 31;

-- The words of errors.
CREATE MACRO _duckmetrics_shown(moment, clock) AS
CASE
    WHEN clock.day IS NULL THEN printf('%.15g', moment)
    ELSE replace(make_timestamp(moment::BIGINT)::VARCHAR, ' 00:00:00', '')
END;

CREATE MACRO _duckmetrics_of_series(key) AS
coalesce(' in series ' || key::VARCHAR, '');

CREATE MACRO _duckmetrics_choices() AS
': say what an absent row is with absent := ''zero'', ''missing'' or ''closed''';

CREATE MACRO _duckmetrics_stray(moment, key, clock) AS
_duckmetrics_shown(moment, clock) || _duckmetrics_of_series(key)
    || ' is not a whole number of steps from the first row: give the step with step :=';
