; Whatever gives a value a name. A broadcast is known by that name in messages.
;
;   @name    the variable or field
;   @value   what it is given
;
; The grammar reads a named argument as an assignment too. Lowering tells them apart.

; val b = …, var b = …
(_
  pattern: (identifier) @name
  value: (_) @value)

; b = …, this.b = …
(_
  left: [(identifier) @name (_ field: (identifier) @name)]
  "="
  right: (_) @value)
