{{ config(materialized="table") }}

-- A row for each model, series, run and day. Each Sunday, three models forecast the next 14 days.
with runs as (
    select store, item, run_date, run_date + ahead::integer as day
    from (select distinct store, item from {{ ref("sales") }}),
        (select date '2025-03-02' + 7 * week::integer as run_date from range(12) as weeks(week)),
        range(1, 15) as steps(ahead)
),
made as (
    select
        store, item, run_date, runs.day,
        coalesce(sum(units) filter (dayofweek(past.day) = dayofweek(runs.day) and past.day > run_date - 7), 0)::double
            as last_week,
        coalesce(sum(units), 0) / 56 as level,
        coalesce(sum(units) filter (dayofweek(past.day) = dayofweek(runs.day)), 0) / 8 as weekday_mean
    from runs
    join {{ ref("sales") }} as past using (store, item)
    where past.day between run_date - 55 and run_date
    group by all
)
select * from made unpivot (forecast for model in (last_week, level, weekday_mean))
