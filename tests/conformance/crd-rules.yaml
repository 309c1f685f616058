vars:
  crds: /apis/apiextensions.k8s.io/v1/customresourcedefinitions
  try: /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All
  it: /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.com
  ws: /apis/$ns.example.com/v1/namespaces/$ns/widgets
  free: {type: object, x-kubernetes-preserve-unknown-fields: true}
  int: {type: integer}
  str: {type: string}
  version: {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: $free, status: $free}}}}
  crd: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.$ns.example.com}, spec: {group: $ns.example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [$version]}}
  schema: spec.versions.0.schema.openAPIV3Schema
  spec: spec.versions.0.schema.openAPIV3Schema.properties.spec
  w: {apiVersion: $ns.example.com/v1, kind: Widget, metadata: {name: a}}
  rules: spec.versions.0.schema.openAPIV3Schema.properties.spec.x-kubernetes-validations
  typed:
    type: object
    properties:
      s: {type: string, maxLength: 20}
      i: $int
      f: {type: number}
      l: {type: array, maxItems: 9, items: $int}
      m: {type: object, maxProperties: 9, additionalProperties: $int}
      absent: {type: string, maxLength: 20}
  sample: {s: "Héllo, wörld", i: 7, f: 2.5, l: [3, 1, 2], m: {a: 1, b: 2}}

scenarios:
- name: arithmetic and its errors
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "self.i / 2 == 3 && -self.i / 2 == -3 && -self.i % 2 == -1"}
      - {rule: "self.i / (self.i - 7) == 0"}
      - {rule: "self.i % (self.i - 7) == 0"}
      - {rule: "9223372036854775807 + self.i > 0"}
      - {rule: "uint(self.i) - 8u > 0u"}
      - {rule: "self.f / 0.0 > 1e308 && self.i < 7.5 && 7u >= self.i"}
      - {rule: "self.i / 0 == 1 || true"}
      - {rule: "self.i / 0 == 1 && false"}
      - {rule: "0x10 == 16 && 1e3 == 1000.0 && b'\\x61' == b'a' && r'\\n'.size() == 2"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: conversions
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "int(self.f) == 2 && double(self.i) == 7.0 && string(self.f) == '2.5' && string(1e21) == '1e+21'"}
      - {rule: "int(self.s) == 1"}
      - {rule: "uint(-self.i) == 1u"}
      - {rule: "bool(self.s)"}
      - {rule: "double(self.s) == 1.0"}
      - {rule: "string(bytes(self.s)) == self.s && bytes(self.s).size() == 14"}
      - {rule: "type(self.i) == int && type(self.l) == list && type(self.s) != bytes && type(null) == null_type"}
      - {rule: "int(self.f * 1e30) == 1"}
      - {rule: "dyn(self.i) == 7.0 && dyn(self.s) != 1"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: strings
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "self.s.size() == 12 && self.s.charAt(1) == 'é' && self.s.indexOf('l') == 2 && self.s.lastIndexOf('l', 5) == 3"}
      - {rule: "self.s.upperAscii() == 'HéLLO, WöRLD' && self.s.lowerAscii().startsWith('h') && ' a '.trim() == 'a'"}
      - {rule: "self.s.split(', ') == ['Héllo', 'wörld'] && self.s.split('l', 2).size() == 2 && 'ab'.split('') == ['a', 'b']"}
      - {rule: "self.s.replace('l', 'L', 2) == 'HéLLo, wörld' && self.s.substring(7) == 'wörld'"}
      - {rule: "self.s.substring(5, 2) == ''"}
      - {rule: "self.s.charAt(40) == ''"}
      - {rule: "self.s.indexOf('l', 40) == 0"}
      - {rule: "strings.quote('a\"b') == '\"a\\\\\"b\"'"}
      - {rule: "'%d %.2f %s %x %s'.format([self.i, self.f, self.l, 255, self.m]) == '7 2.50 [3, 1, 2] ff {\"a\":1, \"b\":2}'"}
      - {rule: "'%e %b %o %s'.format([self.f, 5, 8, null]) == ''"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: regular expressions
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "self.s.matches('^\\\\pL+, \\\\S+$') && matches(self.s, '(?i)^h') && !self.s.matches('^l')"}
      - {rule: "self.s.find('l+') == 'll' && self.s.find('x') == '' && self.s.findAll('l') == ['l', 'l', 'l'] && self.s.findAll('l', 2).size() == 2"}
      - {rule: "'a'.matches(self.s + '(')"}
      - {rule: "'a\\n'.matches('a$')"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: lists
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "self.l.sum() == 6 && self.l.min() == 1 && self.l.max() == 3 && !self.l.isSorted() && self.l.indexOf(2) == 2"}
      - {rule: "self.l.filter(x, x > 5).min() == 0"}
      - {rule: "self.l[3] == 0"}
      - {rule: "self.l.map(x, x > 1, x * 2) == [6, 4] && self.l.exists_one(x, x == 1) && 1 in self.l && self.l + [4] == [3, 1, 2, 4]"}
      - {rule: "sets.contains(self.l, [1]) && sets.equivalent(self.l, [1, 2, 3, 3]) && !sets.intersects(self.l, [9])"}
      - {rule: "self.l.all(i, v, i < 3) && self.l.transformList(i, v, i + v) == [3, 2, 4] && self.l.existsOne(i, v, i == v) == false"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: the list extensions are not there yet
  steps:
  - post: $crds
    body: $crd
    pick: [details.causes.*.field]
    set:
      $spec: $typed
      $rules:
      - {rule: "self.l.sort() == [1, 2, 3] && self.l.sortBy(x, -x) == [3, 2, 1] && self.l.reverse() == [2, 1, 3]"}
      - {rule: "self.l.slice(1, 3) == [1, 2] && [[1], [2, 3]].flatten() == [1, 2, 3] && [1, 1, 2].distinct() == [1, 2]"}
      - {rule: "lists.range(3) == [0, 1, 2]"}
      - {rule: "self.l.slice(2, 9) == []"}
      - {rule: "self.l.first().value() == 3 && self.l.last() == optional.of(2)"}

- name: maps and optionals
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "self.m.all(k, k.size() == 1) && self.m.exists(k, v, v == 2) && 'a' in self.m && has(self.m.a) && !has(self.absent)"}
      - {rule: "self.m.transformMap(k, v, v + 1) == {'a': 2, 'b': 3} && self.m.transformMapEntry(k, v, {v: k})[1] == 'a'"}
      - {rule: "self.m.c == 1"}
      - {rule: "self.absent == ''"}
      - {rule: "self.?absent.orValue('x') == 'x' && self.m[?'a'].hasValue() && self.l[?9].or(optional.of(1)).value() == 1"}
      - {rule: "self.?absent.value() == ''"}
      - {rule: "[?self.?absent, ?self.?s].size() == 1 && self.?i.optMap(x, x + 1) == optional.of(8) && !optional.ofNonZeroValue('').hasValue()"}
      - {rule: "{'a': 1, 'a': self.i}.size() == 1"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: times
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "timestamp('2001-02-03T04:05:06.007Z') + duration('1h30m') > timestamp('2001-02-03T05:35:00Z')"}
      - {rule: "timestamp('2001-02-03T04:05:06Z').getMonth() == 1 && timestamp('2001-02-03T04:05:06Z').getDayOfWeek() == 6"}
      - {rule: "timestamp('2001-02-03T04:05:06Z').getHours('+02:00') == 6 && timestamp('2001-02-03T04:05:06Z').getDate('-05:00') == 2"}
      - {rule: "string(duration('90m')) == '5400s' && duration('90m').getHours() == 1 && string(timestamp(978307200)) == '2001-01-01T00:00:00Z'"}
      - {rule: "duration(self.s) > duration('1s')"}
      - {rule: "timestamp(self.s) > timestamp(0)"}
      - {rule: "timestamp('9999-12-31T23:59:59Z') + duration(self.i == 7 ? '7s' : '0s') > timestamp(0)"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: times keep their nanoseconds
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "timestamp('2001-02-03T04:05:06.000000001Z') == timestamp('2001-02-03T04:05:06Z')"}
      - {rule: "timestamp('2001-02-03T04:05:06Z') + duration('1ns') > timestamp('2001-02-03T04:05:06Z')"}
      - {rule: "string(timestamp('2001-02-03T04:05:06.123456789Z')) == '2001-02-03T04:05:06.123456789Z'"}
      - {rule: "timestamp('2001-02-03T04:05:06.000000003Z') - timestamp('2001-02-03T04:05:06Z') == duration('3ns')"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: quantities and versions
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('500m').add(1).compareTo(quantity('1.5')) == 0 && quantity('1k') == quantity('1000')"}
      - {rule: "isQuantity('1Ki') && !isQuantity('1KI') && quantity('2k').asInteger() == 2000 && quantity('250m').asApproximateFloat() == 0.25"}
      - {rule: "quantity(self.s).isInteger()"}
      - {rule: "quantity('1500m').asInteger() == 1"}
      - {rule: "semver('1.2.3-rc.1').isLessThan(semver('1.2.3')) && semver('v1.2', true).minor() == 2 && !isSemver('1.2')"}
      - {rule: "semver(self.s).major() == 1"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: addresses, URLs and formats
  steps:
  - post: $crds
    body: $crd
    pick: [message]
    set:
      $spec: $typed
      $rules:
      - {rule: "url('https://a.example.com:8/p%20q?x=1&x=2').getHost() == 'a.example.com:8' && url('https://[::1]:8/').getHostname() == '::1' && url('/p q').getEscapedPath() == '/p%20q'"}
      - {rule: "url('https://a.example.com/?x=1&x=2').getQuery() == {'x': ['1', '2']} && !isURL('a')"}
      - {rule: "url(self.s).getPort() == ''"}
      - {rule: "ip('::1').isLoopback() && ip('10.0.0.1').family() == 4 && !isIP('010.0.0.1') && !ip.isCanonical('2001:DB8::1')"}
      - {rule: "cidr('10.0.0.0/8').containsIP('10.1.2.3') && cidr('10.1.0.0/8').masked() == cidr('10.0.0.0/8') && !cidr('10.0.0.0/8').containsCIDR('10.0.0.0/7')"}
      - {rule: "ip(self.s).family() == 4"}
      - {rule: "cidr(self.s).prefixLength() == 4"}
      - {rule: "format.dns1123Label().validate(self.s).hasValue() && !format.named('uuid').value().validate('123e4567-e89b-12d3-a456-426614174000').hasValue() && !format.named('x').hasValue()"}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, pick: [details.causes.*.message]}

- name: rules that cannot be parsed
  steps:
  - post: $try
    body: $crd
    pick: [details.causes.*.message]
    set:
      $spec: $typed
      $rules:
      - {rule: "self.i =="}
      - {rule: "self.i = 1"}
      - {rule: "(self.i > 1"}
      - {rule: "self.s == 'a"}
      - {rule: "self.i > 1 and true"}
      - {rule: "self.l.all(1, true)"}
      - {rule: "has(self)"}
      - {rule: "self.i === 1"}
      - {rule: "self.l[0"}
      - {rule: "self.i > 1 ? true"}
      - {rule: "self.namespace == if"}
      - {rule: "99999999999999999999 > 1"}

- name: rules that do not fit their types
  steps:
  - post: $try
    body: $crd
    pick: [details.causes.*.message]
    set:
      $spec: $typed
      $rules:
      - {rule: "self.x == 1"}
      - {rule: "self.i == 'a'"}
      - {rule: "self.i + self.f > 0.0"}
      - {rule: "self.s.nope()"}
      - {rule: "self.i"}
      - {rule: "self.l.all(x, x)"}
      - {rule: "self.i.all(x, true)"}
      - {rule: "self.s.x == 1"}
      - {rule: "[1, 'a'].size() == 2"}
      - {rule: "other == 1"}
      - {rule: "self.l.contains(1)"}
      - {rule: "self.s.matches('(')"}
      - {rule: "duration('x') > duration('1s')"}
      - {rule: "'%d'.format([self.s]) == ''"}
      - {rule: "self.s == null"}
      - {rule: "math.greatest(1, 2) == 2"}
      - {rule: "cel.bind(a, 1, a == 1)"}
      - {rule: "self.s.reverse() == ''"}
      - {rule: "base64.encode(b'a') == ''"}

- name: the form of a rule is validated
  steps:
  - {post: $try, body: $crd, set: {$spec: $typed, $rules: [{rule: " "}, {rule: "true", message: " ", reason: Odd, fieldPath: .x}, {rule: "true\n&& true"}, {rule: "true", message: "a\nb", messageExpression: " "}]}}
  - {post: $try, body: $crd, set: {$spec: $typed, $rules: [{rule: "true", messageExpression: self.i}, {rule: "true", messageExpression: self.x}, {rule: "true", optionalOldSelf: true}]}}
  - {post: $try, body: $crd, set: {$spec: {type: array, maxItems: 3, items: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}}
  - {post: $try, body: $crd, set: {$rules: [{rule: "self.a == 1"}]}}

- name: costs are estimated from the schema
  steps:
  - {post: $try, body: $crd, set: {$spec: {type: array, items: $str}, $rules: [{rule: "self.all(x, x.contains('a'))"}]}}
  - {post: $try, body: $crd, set: {$spec: {type: array, maxItems: 2000, items: $int}, $rules: [{rule: "self.all(x, self.exists_one(y, x == y))"}]}}
  - {post: $try, body: $crd, set: {$spec: {type: array, items: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: "self.matches('^[a-z]+$')"}]}}}}
  - {post: $try, body: $crd, set: {$spec: {type: object, additionalProperties: {type: string, maxLength: 90}}, $rules: [{rule: "self.all(k, self[k].lowerAscii().split(',').size() < 3)"}]}}
  - {post: $try, body: $crd, set: {$spec: $typed, $rules: [{rule: "true", messageExpression: "'i is ' + string(self.i)"}]}, pick: [message]}
  - {post: $try, body: $crd, set: {$spec: {type: array, items: $int}, $rules: [{rule: "self.all(x, x > 0)"}]}, pick: [message]}

- name: a rule stops at its cost limit
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: string, maxLength: 40000}, $rules: [{rule: "self.matches('$repeat(a?*600)')", message: costly}, {rule: "false"}]}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $repeat(a*39000)}}

- name: transition rules see the old value
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, properties: {id: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]}, n: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf, messageExpression: "'was %d'.format([oldSelf])"}]}, first: {type: integer, x-kubernetes-validations: [{rule: "oldSelf.hasValue() || self == 0", optionalOldSelf: true}]}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {first: 1}}}
  - {post: $ws, body: $w, set: {spec: {id: a, n: 2, first: 0}}, pick: []}
  - {merge: $ws/a, body: {spec: {id: b, n: 1, first: 5}}, unordered: true}
  - {merge: $ws/a, body: {spec: {id: null}}, pick: [spec]}
  - {merge: $ws/a, body: {spec: {id: b}}, pick: [spec]}

- name: keyed lists are correlated, and compared without order
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: {type: object, properties: {set: {type: array, maxItems: 5, items: $int, x-kubernetes-list-type: set, x-kubernetes-validations: [{rule: self == oldSelf}, {rule: "(self + [1]).size() == 2"}]}, keyed: {type: array, maxItems: 5, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object, required: [k], properties: {k: $int, v: $int}, x-kubernetes-validations: [{rule: self.v == oldSelf.v}]}}}}}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: {set: [1, 2], keyed: [{k: 1, v: 1}, {k: 2, v: 2}]}}, pick: []}
  - {merge: $ws/a, body: {spec: {set: [2, 1], keyed: [{k: 3, v: 3}, {k: 2, v: 2}]}}, pick: [spec]}
  - {merge: $ws/a, body: {spec: {set: [2, 3], keyed: [{k: 2, v: 3}]}}, unordered: true}

- name: rules see escaped names, formats and the root's name
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$schema.x-kubernetes-validations: [{rule: "self.metadata.name == 'b' && self.kind == 'Widget'"}], $spec: {type: object, properties: {a-b: $int, namespace: $int, t: {type: string, format: date-time}, d: {type: string, format: duration}, b: {type: string, format: byte}, p: {x-kubernetes-int-or-string: true}}}, $rules: [{rule: "self.a__dash__b == self.__namespace__ && self.namespace == 1"}, {rule: "self.t + self.d < timestamp('2001-01-02T00:00:00Z')"}, {rule: "self.b == b'a'"}, {rule: "self.p < 5"}]}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, name: b, set: {spec: {a-b: 1, namespace: 1, t: "2001-01-01T00:00:00Z", d: 1h, b: YQ==, p: 1}}, pick: [reason]}
  - {post: $ws, body: $w, set: {spec: {a-b: 2, namespace: 1, t: "2001-01-01T00:00:00Z", d: 25h, b: Yg==, p: 5%}}}

- name: failures show the value or the type, and their reason
  steps:
  - {post: $crds, body: $crd, pick: [], set: {$spec: $typed, $spec.required: [i], $spec.properties.s.x-kubernetes-validations: [{rule: "false"}, {rule: "false", reason: FieldValueDuplicate}], $spec.properties.l.x-kubernetes-validations: [{rule: "false"}], $spec.properties.m.additionalProperties.x-kubernetes-validations: [{rule: self < 2}], $rules: [{rule: "false", fieldPath: ".m['a']", reason: FieldValueRequired}, {rule: "false", fieldPath: .i}, {rule: "false", messageExpression: self.absent, message: plain, reason: FieldValueForbidden}]}}
  - {get: $ws, until: 200, pick: []}
  - {post: $ws, body: $w, set: {spec: $sample}, unordered: true}
  - {post: $ws, body: $w, set: {spec: {}}}
