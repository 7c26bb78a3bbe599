import { expressionExamples } from './examples.js';

expressionExamples(String.raw`
current_date, current_timestamp(), sysdate(), current_time, current_date - 1, dateadd(day, -7, current_date()) ==> 2025-06-15 | 2025-06-15 08:30:00+00:00 | 2025-06-15 08:30:00 | 08:30:00 | 2025-06-14 | 2025-06-08
d + 1, 1 + d, d - i, d - '2023-01-01'::date, d + interval '1 month', d - interval '1 year, 2 days', d + interval '90 minutes', interval '1 day' + d ==> 2023-04-01 | 2023-04-01 | 2023-03-24 | 89 | 2023-04-30 | 2022-03-29 | 2023-03-31 01:30:00 | 2023-04-01
dateadd(month, -1, d), dateadd('q', 1, d), dateadd(wk, i, d), dateadd(hour, 1, d), dateadd(day, 1, '2023-01-01'), dateadd(ms, 5, ts), dateadd(day, 1, at), dateadd(hour, 2, '23:00'::time) ==> 2023-02-28 | 2023-06-30 | 2023-05-19 | 2023-03-31 01:00:00 | 2023-01-02 00:00:00 | 2023-03-31 22:45:10.128456 | 2023-04-02 00:45:10+00:00 | 01:00:00
add_months('2023-02-28'::date, 1), add_months(d, -1), add_months('2023-01-15'::date, 1), months_between('2019-03-15'::date, '2019-02-15'::date), months_between('2019-03-01'::date, '2019-02-15'::date) ==> 2023-03-31 | 2023-02-28 | 2023-02-15 | 1.000000 | 0.548387
datediff(year, '2022-12-31', '2023-01-01'), datediff(month, d, '2023-04-01'), datediff(week, '2023-04-02', '2023-04-03'), datediff(week, '2023-04-03', '2023-04-09'), datediff(day, ts, '2023-04-01 00:00:01'), datediff(minute, ts, at), datediff(quarter, d, d + 1), datediff(day, d, null) ==> 1 | 1 | 1 | 0 | 1 | 120 | 1 | NULL
date_trunc(week, d), date_trunc('QUARTER', d), date_trunc(hour, ts), date_trunc(day, at), trunc(d, 'year'), date_trunc('second', ts) ==> 2023-03-27 | 2023-01-01 | 2023-03-31 22:00:00 | 2023-04-01 00:00:00+00:00 | 2023-01-01 | 2023-03-31 22:45:10
year(d), quarter(d), dayofweek('2023-04-02'::date), dayofweekiso('2023-04-02'::date), dayofyear(d), week('2023-01-01'::date), yearofweek('2023-01-01'::date), second(ts), extract(hour from ts), date_part('dow', d), dayname(d), monthname(ts) ==> 2023 | 1 | 0 | 7 | 90 | 52 | 2022 | 10 | 22 | 5 | Fri | Mar
date_part(epoch_second, ts), date_part(epoch_millisecond, ts::timestamp_ltz), date_part(epoch_nanosecond, ts) * 100, date_part(nanosecond, ts), extract(epoch from d), date_part(epoch_second, '1969-12-31 23:59:59.5'::timestamp) ==> 1680302710 | 1680302710123 | 168030271012345600000 | 123456000 | 1680220800 | -1
last_day(ts, 'year'), last_day(d, week), last_day('2024-02-03'::date), next_day(d, 'Friday'), previous_day(d, 'mo') ==> 2023-12-31 | 2023-04-02 | 2024-02-29 | 2023-04-07 | 2023-03-27
time_slice(ts, 15, 'minute'), time_slice(ts, 4, 'hour', 'end'), time_slice(d, 2, 'month'), time_slice(d, 1, 'week') ==> 2023-03-31 22:45:00 | 2023-04-01 00:00:00 | 2023-03-01 | 2023-03-27
date_from_parts(2023, 14, 0), time_from_parts(1, 90, 5), timestamp_from_parts(2023, 1, 2, 3, 4, 5), timestamp_ntz_from_parts(d, '10:00'::time) ==> 2024-01-31 | 02:30:05 | 2023-01-02 03:04:05 | 2023-03-31 10:00:00
convert_timezone('Europe/Oslo', 'UTC', ts), convert_timezone('Asia/Tokyo', at)::timestamp_ntz, to_date(convert_timezone('America/Lima', at)), hour(convert_timezone('America/Lima', at)), convert_timezone('UTC', at), convert_timezone('Asia/Tokyo', at) = at ==> 2023-03-31 20:45:10.123456 | 2023-04-01 09:45:10 | 2023-03-31 | 19 | 2023-04-01 00:45:10+00:00 | true
convert_timezone('Asia/Tokyo', at) ==> !CONVERT_TIMEZONE
to_char(ts, 'YYYY-MM-DD"T"HH24:MI:SS.FF9'), to_char(ts, 'dy, DD mon yy hh12:mi am'), to_varchar(d, 'MMMM YYYY'), to_char(ts, 'SS.FF3'), to_char(d, 'yyyymmdd')::int, to_char(d, '100%'), to_char('07:05'::time, 'HH24MI') ==> 2023-03-31T22:45:10.123456000 | Fri, 31 Mar 23 10:45 PM | March 2023 | 10.123 | 20230331 | 100% | 0705
ts::varchar, d::string, at::varchar, ts::time, ts::timestamp(0), at::date, d::timestamp_tz ==> 2023-03-31 22:45:10.123 | 2023-03-31 | 2023-04-01 00:45:10.000 Z | 22:45:10.123456 | 2023-03-31 22:45:10 | 2023-04-01 | 2023-03-31 00:00:00+00:00
to_date('31.03.2023', 'DD.MM.YYYY'), to_date('20230331', 'YYYYMMDD'), try_to_date('31/02/2023', 'DD/MM/YYYY'), to_date('March 5, 2023', 'MON DD, YYYY'), to_timestamp('2023-03-31 10:00:00.25', 'YYYY-MM-DD HH24:MI:SS.FF'), to_time('1:30 PM', 'HH12:MI AM') ==> 2023-03-31 | 2023-03-31 | NULL | 2023-03-05 | 2023-03-31 10:00:00.25 | 13:30:00
to_timestamp_tz('2023-03-31 10:00 +02:00', 'YYYY-MM-DD HH24:MI TZH:TZM'), to_timestamp_ntz('2023-03-31 10:00 +02:00', 'YYYY-MM-DD HH24:MI TZH:TZM') ==> 2023-03-31 08:00:00+00:00 | 2023-03-31 10:00:00
'03/04/2023'::date, '5-Mar-2023'::date, '2023-03-31T10:00:00Z'::timestamp, '2023-03-31 10:00:00 +0200'::timestamp_ntz, '2023-03-31 10:00:00.123456789'::timestamp_ntz(9), try_to_date('01-02-23'), try_to_timestamp(s), date '2023-01-01' ==> 2023-03-04 | 2023-03-05 | 2023-03-31 10:00:00 | 2023-03-31 10:00:00 | 2023-03-31 10:00:00.123456 | NULL | NULL | 2023-01-01
to_timestamp(1680302710), to_timestamp(1680302710123, 3), to_timestamp_ltz('1680302710123'), 86400::timestamp, date(ts), to_date(v:born) ==> 2023-03-31 22:45:10 | 2023-03-31 22:45:10.123 | 2023-03-31 22:45:10.123+00:00 | 1970-01-02 00:00:00 | 2023-03-31 | 1989-12-10
'2023-01-01 23:00:00 -08:00'::timestamp_tz::date, '2023-01-01 23:00:00 -08:00'::timestamp_ltz::date, '2023-01-01 23:00:00 -03:30'::timestamp_tz::varchar, to_char(convert_timezone('Asia/Kolkata', at), 'HH24:MI TZH:TZM'), convert_timezone('Asia/Tokyo', at)::timestamp_ltz ==> 2023-01-01 | 2023-01-02 | 2023-01-01 23:00:00.000 -0330 | 06:15 +05:30 | 2023-04-01 00:45:10+00:00
ts - ts ==> !DATEDIFF
s::date ==> !Tide mark
'01-02-23'::date ==> !01-02-23
'2023-02-30'::date ==> !2023-02-30
dateadd(fortnight, 1, d) ==> !FORTNIGHT
d = '2023-03-31 00:00:00'::timestamp, d < ts, d >= '2023-03-31 00:00:01'::timestamp, ts between '2023-03-31' and '2023-04-01', ts < current_timestamp, at > ts, coalesce(null, d, '2020-01-01'), greatest(d, ts) ==> true | true | false | true | true | true | 2023-03-31 | 2023-03-31 22:45:10.123456
`);
