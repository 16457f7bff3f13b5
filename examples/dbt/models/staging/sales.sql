{{ config(materialized="table") }}

-- Made-up sales of 12 items in 3 stores over 20 weeks. As from a till, a day without a sale has no
-- row. Weekends are busier, and `chance` is a fixed stand-in for a random number.
with days as (
    select
        store, 'item_' || item as item, date '2025-01-06' + day::integer as day,
        (0.6 + item / 2) * size * if(day % 7 > 4, 1.6, 1) as rate,
        md5_number_lower(concat_ws(' ', store, item, day)) % 1000 / 1000 as chance
    from (values ('north', 1.0), ('south', 1.5), ('west', 0.7)) as stores(store, size),
        range(12) as items(item),
        range(140) as days(day)
)
select store, item, day, floor(2 * rate * chance)::integer as units
from days
where units > 0
