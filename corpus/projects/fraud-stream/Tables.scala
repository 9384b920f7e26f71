package fraud

import scala.util.Random

object Tables {
  /** Stands for a read from a database. */
  def load(seed: Long): Array[Double] = {
    val random = new Random(seed)
    Array.fill(512 * 1024)(random.nextDouble())
  }
}
