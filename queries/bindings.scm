; Whatever gives a value a name. A broadcast is known by that name in messages.
;
;   @name    the variable or field
;   @value   what it is given
;
; The grammar reads a named argument as an assignment too. Lowering tells them apart.

(val_definition
  pattern: (identifier) @name
  value: (_) @value)

(var_definition
  pattern: (identifier) @name
  value: (_) @value)

(assignment_expression
  left: [(identifier) @name (field_expression field: (identifier) @name)]
  right: (_) @value)
