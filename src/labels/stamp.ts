/**
 * A subclass adds its private fields to the object that it is given. Unlike a property, such a field does not show
 * when the program prints, compares or copies the object, and it can be added to a frozen one.
 */
export class Stamp {
  constructor(target: object) {
    return target;
  }
}
