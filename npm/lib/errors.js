// A function refuses with the base class. Each module of the package turns that into a class of its own.
'use strict';

class AgentkitError extends Error {
  name = 'AgentkitError';
}

/**
 * A subclass of `AgentkitError` with that name.
 * @param {string} name
 */
function errorClass(name) {
  const subclass = class extends AgentkitError {
    name = name;
  };
  return Object.defineProperty(subclass, 'name', { value: name });
}

/**
 * Wraps a function, so that it throws `Class` in place of an `AgentkitError`.
 * @template {unknown[]} Arguments, Result
 * @param {new (message: string) => Error} Class
 * @param {(...args: Arguments) => Result} action
 */
function throwing(Class, action) {
  return (/** @type {Arguments} */ ...args) => {
    try {
      return action(...args);
    } catch (error) {
      throw error instanceof AgentkitError ? new Class(error.message) : error;
    }
  };
}

module.exports = { AgentkitError, errorClass, throwing };
