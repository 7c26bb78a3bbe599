import { evaluate } from './evaluate.js';
import { fail, spend } from './run.js';
import type { VariableScope } from './scope.js';
import type { MacroDefinition } from './syntax/ast.js';
import { Dict, type Kwargs, Tuple, Undefined, type Value } from './values.js';

/** Sets a macro's parameters in `scope`. One that is left out and has no default is undefined. */
export function bindParameters(
  { name, parameters, accepts }: MacroDefinition,
  args: readonly Value[],
  kwargs: Kwargs,
  scope: VariableScope,
): void {
  const { variables } = scope;
  const refuse = (problem: string): never =>
    fail(
      `macro '${name}' ${problem}`,
      `call it as ${name}(${parameters.map((each) => each.name).join(', ')})`,
    );
  const unused = new Map(kwargs);
  const take = (key: string): Value | undefined => {
    unused.delete(key);
    return kwargs.get(key);
  };
  const absent = (key: string): Undefined => new Undefined(`parameter '${key}' was not provided`);

  spend(parameters.length);
  const defaulted = parameters.filter((parameter, index) => {
    const value = index < args.length ? args[index] : take(parameter.name);
    variables.set(parameter.name, value === undefined ? absent(parameter.name) : value);
    return value === undefined;
  });
  if (accepts.has('caller')) variables.set('caller', take('caller') ?? absent('caller'));

  const [extra] = unused.keys();
  if (accepts.has('kwargs')) variables.set('kwargs', new Dict(unused));
  else if (extra === 'caller') refuse('is used in a call block, but never calls caller()');
  else if (extra !== undefined) {
    refuse(
      variables.has(extra)
        ? `got two values for '${extra}'`
        : `takes no keyword argument '${extra}'`,
    );
  }

  if (accepts.has('varargs')) variables.set('varargs', new Tuple(args.slice(parameters.length)));
  else if (args.length > parameters.length)
    refuse(`takes no more than ${parameters.length} argument(s)`);

  // Defaults come last, because they may read the other parameters.
  for (const { name: key, fallback } of defaulted) {
    if (fallback) variables.set(key, evaluate(fallback, scope));
  }
}
