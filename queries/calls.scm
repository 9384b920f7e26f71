; Calls that make or release a broadcast, if their receiver's type turns out to be Spark's.
;
;   @acquire    the name of a method that makes one
;   @release    the name of a method that releases one
;   @receiver   what that method is called on
;
; Predicates see a name without its backquotes. Code that has none of the quoted names is not searched at all, so
; each pattern needs a predicate that lists its names.
;
; A parent is `_` wherever its fields tell its kind. Tree-sitter checks a named parent against the whole grammar,
; which adds milliseconds to every run.

; sc.broadcast(x)
(_
  value: (_) @receiver
  field: (identifier) @acquire
  (#any-of? @acquire "broadcast"))

; sc broadcast x
(_
  left: (_) @receiver
  operator: (identifier) @acquire
  (#any-of? @acquire "broadcast"))

; broadcast(x), broadcast[T](x): the join hint, or a call inside a context
(_
  function: (identifier) @acquire
  (#any-of? @acquire "broadcast"))

; b.destroy, _.unpersist(blocking = true)
(_
  value: (_) @receiver
  field: (identifier) @release
  (#any-of? @release "destroy" "unpersist"))

; b unpersist true
(_
  left: (_) @receiver
  operator: (identifier) @release
  (#any-of? @release "destroy" "unpersist"))

; b destroy
(postfix_expression
  . (_) @receiver
  . (identifier) @release
  (#any-of? @release "destroy" "unpersist"))
