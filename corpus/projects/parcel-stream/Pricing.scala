import org.apache.spark.rdd.RDD

object Pricing {
  def revenue(parcels: RDD[Long]): Long = {
    val tariffs = parcels.sparkContext.broadcast(Array.fill(2 << 20)(450L)) // want leak
    parcels.map(parcel => tariffs.value(parcel.toInt)).fold(0L)(_ + _)
  }

  def held(parcels: RDD[Long]): Long = {
    val blocked = parcels.sparkContext.broadcast(Array.tabulate(1 << 20)(_ % 50 == 0))
    try parcels.filter(parcel => blocked.value(parcel.toInt)).count()
    finally blocked.destroy()
  }
}
