/**
 * A base class whose constructor returns the object that it is given, so a subclass adds its private fields to that
 * object. Unlike a property, such a field does not show when the program prints, compares or copies the object. It can
 * also be added to a frozen one.
 */
export class Stamp {
  constructor(target: object) {
    return target;
  }
}
