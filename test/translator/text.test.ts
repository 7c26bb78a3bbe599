import { expressionExamples } from './examples.js';

expressionExamples(String.raw`
'it\'s', 'a\\b', length('\n\t'), '\x41\u00e9\101', '\d', $$a\n'b$$, 'o''k', length('a\0b') ==> it's | a\b | 2 | AéA | d | a\n'b | o'k | 3
concat(s, no_text), s || i || d, concat_ws('-', 'a', i), concat_ws('-', 'a', no_text), 1 || 2 + 3 ==> NULL | Tide mark72023-03-31 | a-7 | NULL | 15
length(s), len(123), octet_length('é'), upper(s), lower(v:name), reverse('abc'), repeat('ab', 2) ==> 9 | 3 | 2 | TIDE MARK | ada | cba | abab
initcap('the o''neil-SMITH file_name'), initcap('a b', ''), initcap(no_text), initcap('') || '.' ==> The O'neil-Smith File_Name | A b | NULL | .
substr(s, 6), substr(s, 0, 2), substr(s, -4, 2), substr(s, 2, -1) || '.', left(s, -1) || '.', right(s, 4), left(d, 4) ==> mark | Ti | ma | . | . | mark | 2023
trim('  a '), trim('xxaxx', 'x'), ltrim('007', '0'), length(trim('\ta\u00a0')), lpad(i, 3, '0'), rpad('abc', 2), lpad('a', 4, 'xy') ==> a | a | 7 | 3 | 007 | ab | xyxa
replace(s, ' '), replace(s, 'a', 'o'), translate('abc', 'ab', 'x'), insert('abcdef', 3, 2, 'zzz') ==> Tidemark | Tide mork | xc | abzzzef
position('m' in s), position('z', s), charindex('a', 'banana', 3), contains(s, 'de'), startswith(s, 'Ti'), endswith(s, 'x') ==> 6 | 0 | 4 | true | true | false
split_part('a.b.c', '.', 2), split_part('a.b.c', '.', -1), split_part('a.b', '.', 0), split_part('a.b', '.', 5) || '.', split_part(no_text, '.', 1), split_part('ab', '', 1) ==> b | c | a | . | NULL | ab
split('a,,b', ','), split(no_text, ','), split('a,b', ',')[1]::string, strtok('a..b-c', '.-', 2), strtok('a', '.', 2), strtok_to_array('x  y') ==> ["a","","b"] | NULL | b | b | NULL | ["x","y"]
s like 'Tide%', s ilike any ('x%', '%MARK'), s like all ('T%', '%x'), s not ilike 't%', 'a_b' like 'a^_b' escape '^', i like '7', 'a\\b' like 'a\\b' ==> true | true | false | false | true | true | true
regexp_like(s, 'Tide'), s rlike 'T.*k', s not regexp '\\d+', regexp_like(s, 'tide.*', 'i'), regexp_like(s, 'tide.*', 'ic') ==> false | true | true | true | false
regexp_substr('a1b22', '\\d+'), regexp_substr('a1b22', '\\d+', 1, 2), regexp_substr(s, '\\d'), regexp_substr('k=v', '(\\w)=(\\w)', 1, 1, 'e'), regexp_substr('k=v', '(\\w)=(\\w)', 1, 1, 'e', 2), regexp_substr('ab', 'b', 1, 1, 'e') ==> 1 | 22 | NULL | k | v | b
regexp_replace('a1b2', '\\d'), regexp_replace('a1b2', '(\\d)', '<\\1>'), regexp_replace('aaa', 'a', 'b', 2), regexp_replace('aAa', 'a', 'b', 1, 1), regexp_replace('aA', 'a', 'b', 1, 0, 'i'), regexp_replace(s, '[[:space:]]', '_') ==> ab | a<1>b<2> | abb | bAa | bb | Tide_mark
regexp_count('a1b22', '\\d'), regexp_instr('a1b22', '\\d+'), regexp_instr('a1b22', '\\d+', 1, 2), regexp_instr('a1b22', '\\d+', 3, 1, 1), regexp_instr(s, '\\d'), regexp_substr_all('a1b22', '\\d+') ==> 3 | 2 | 4 | 6 | 0 | ["1","22"]
md5(i), left(sha1('a'), 8), left(sha2('a'), 8), md5(no_text), md5_number_lower64('Snowflake') ==> 8f14e45fceea167a5a36dedd4bea2543 | 86f7e437 | ca978112 | NULL | 9203306159527282910
sha2('a', 512) ==> !SHA2
base64_encode('é'), base64_decode_string('w6k='), hex_encode('a'), hex_decode_string('61'), to_binary('ab', 'utf-8'), x'0aff', to_char(to_binary('6162'), 'utf-8') ==> w6k= | é | 61 | a | 6162 | 0AFF | ab
ascii('A'), chr(233), unicode(''), editdistance('kitten', 'sitting'), editdistance('kitten', 'sitting', 2), length(uuid_string()) ==> 65 | é | 0 | 3 | 2 | 36
uuid_string('6ba7b810-9dad-11d1-80b4-00c04fd430c8', 'python.org') ==> 886313e1-3b8a-5372-9b90-0c9aee199e5d
s::varchar(9), try_cast(s as varchar(3)), cast(i as string), current_database(), current_schema() ==> Tide mark | NULL | 7 | DEV | PUBLIC
s::varchar(3) ==> !too long
parse_ip('1.0.0.2', 'inet'):ipv4::int, parse_ip('1.0.0.2/24', 'INET'):ipv4_range_end::int, parse_ip('1.256.0.2', 'inet', 1):error is not null ==> 16777218 | 16777471 | true
`);
