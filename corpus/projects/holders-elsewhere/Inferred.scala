// The field's type comes from a member of another class.
class Inferred(tables: Tables) {
  private val own = tables.limits

  def read(): Int = {
    Cleanup.finish(own)
    own.value // want use-after-destroy
  }
}
