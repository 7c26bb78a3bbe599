import { expressionExamples } from './examples.js';

expressionExamples(String.raw`
v:name, v:name::string, v:Age::int, v:age, v:"Age" + 1, v:pets[1]::text, v['home']['zip']::varchar, v:home.zip::int, one.v:home:zip, v:pets[i - 7], v:pets[5] ==> "Ada" | Ada | 36 | NULL | 37 | eel | 0150 | 150 | "0150" | "cat" | NULL
v:gone, v:gone is null, v:gone::string, v:gone::int, is_null_value(v:gone), v:missing is null, strip_null_value(v:gone) ==> null | false | NULL | NULL | true | true | NULL
v:name = 'Ada', v:Age > 4, v:name in ('Ada', 'Bo'), v:name like 'A%', v:name || '!', coalesce(v:missing, 'none'), v:born::date + 1, v:Age > parse_json('4') ==> true | true | true | true | Ada! | none | 1989-12-11 | true
get(v, 'name'), get(v:pets, 0), get_path(v, 'home.zip'), get_path(v, 'pets[1]'), json_extract_path_text('{"a": {"b": 1}}', 'a.b'), v[lower('NAME')], v:name[0] ==> "Ada" | "cat" | "0150" | "eel" | 1 | "Ada" | NULL
parse_json('{"b": 1, "a": [1, 2]}'), try_parse_json('{'), parse_json(''), to_json(v:pets), v:home::string, parse_json('9007199254740993')::int ==> {"a":[1,2],"b":1} | NULL | NULL | ["cat","eel"] | {"zip":"0150"} | 9007199254740993
parse_json('{') ==> !JSON
to_variant(s), n::variant, d::variant, '1'::variant, typeof(v), typeof(v:Age), typeof(to_variant(n)), typeof(v:name), is_array(v:pets), as_varchar(v:Age), as_integer(v:Age) ==> "Tide mark" | 12.5 | "2023-03-31" | "1" | OBJECT | INTEGER | DECIMAL | VARCHAR | true | NULL | 36
object_construct('b', i, 'a', s, 'c', no_text), object_construct_keep_null('c', no_text), {'k': [1, 'x'], 'o': {}}, object_construct(), object_keys(v:home) ==> {"a":"Tide mark","b":7} | {"c":null} | {"k":[1,"x"],"o":{}} | {} | ["zip"]
object_insert(v:home, 'city', 'Oslo'), object_insert(v:home, 'zip', 1, true), object_delete(v:home, 'zip'), object_pick(v, 'name', 'x'), object_construct(*):I ==> {"city":"Oslo","zip":"0150"} | {"zip":1} | {} | {"name":"Ada"} | 7
object_insert(v:home, 'zip', 1) ==> !Duplicate
array_construct(1, s), array_construct(), array_construct_compact(1, null, 2), array_size(v:pets), array_size(v), to_array(1), to_array(v:pets), v:pets::array ==> [1,"Tide mark"] | [] | [1,2] | 2 | NULL | [1] | ["cat","eel"] | ["cat","eel"]
array_contains('cat'::variant, v:pets), array_contains(1, [2]), array_position('eel'::variant, v:pets), array_append(v:pets, 1), array_prepend([2], 1), array_cat([1], [2]), array_cat([1], null) ==> true | false | 1 | ["cat","eel",1] | [1,2] | [1,2] | NULL
array_slice([0, 1, 2, 3], 1, 3), array_slice([0, 1, 2, 3], -2, 4), array_distinct([2, 1, 2]), array_compact([1, null]), array_remove([1, 2, 1], 1), array_sort([10, 9]), array_sort(['a', 'b'], false), array_max([9, 10]) ==> [1,2] | [2,3] | [2,1] | [1] | [2] | [9,10] | ["b","a"] | 10
array_to_string(v:pets, '+'), array_to_string([1, null, 2], ','), array_to_string([], ',') || '.', arrays_overlap([1, 2], [2]), array_generate_range(1, 4), array_flatten([[1], [2, 3]]) ==> cat+eel | 1,,2 | . | true | [1,2,3] | [1,2,3]
map_cat({'a': 1, 'c': [1]}::map(varchar, variant), {'b': 2, 'a': 3}), map_cat({}, {}), map_cat(v, null), map_cat((select {'z': 1}), v:home), map_size(v:home), map_contains_key('zip', v:home), map_keys(v:home) ==> {"a":3,"b":2,"c":[1]} | {} | NULL | {"z":1,"zip":"0150"} | 1 | true | ["zip"]
{'a': 1}::map(varchar, int) ==> !MAP.VARCHAR, VARIANT
array_remove_at([1, 2, 3], 0), array_remove_at([1, 2, 3], -1), array_remove_at([1], 5), array_remove_at([1], null), check_json('{') is null, check_json('[1]') ==> [2,3] | [1,2] | [1] | NULL | false | NULL
parse_url('https://tide.example:81/p/q?x=1&z=a=b#top') ==> {"fragment":"top","host":"tide.example","parameters":{"x":"1","z":"a=b"},"path":"p/q","port":"81","query":"x=1&z=a=b","scheme":"https"}
parse_url('mailto:ada@tide.example'):path::text, parse_url('http://tide.example/'):query::text, parse_url(s, 1):error::text, parse_url(no_text) ==> ada@tide.example | NULL | scheme not specified | NULL
parse_url(s) ==> !scheme not specified
array_intersection([1, 2, 2, 3], [2, 3, 3]), array_except([1, 2, 2], [2]), array_except([1], null) ==> [2,3] | [1,2] | NULL
filter([1, 5, 9], x -> x > i), transform([1, 2], x int -> x * 2), transform(v:pets, p -> upper(p)) ==> [9] | [2,4] | ["CAT","EEL"]
`);
