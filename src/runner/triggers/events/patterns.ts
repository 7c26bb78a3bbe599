import type { Settings } from '../../../manifest/settings.js';
import { ASSET_UPDATED } from './asset-updated.js';
import { AWS_SERVICES, type AwsRule, FAILED_STATES, isAwsRule } from './aws-services.js';
import { fieldAt } from '../../../triggers/bus-event.js';

type Matcher = string | { readonly prefix: string } | { readonly suffix: string };

/** The part of EventBridge's pattern language that Tidemark's rules use. */
export interface EventPattern {
  readonly [field: string]: readonly Matcher[] | EventPattern;
}

/** EventBridge takes 2,048 characters unless the account has asked for more. */
const PATTERN_LENGTH_MAX = 2000;

/** These reach the evaluator only to be refused, so that the dead letters' alarm tells their sender. */
const MISSPELLINGS = [
  'Asset Update',
  'Asset updated',
  'asset updated',
  'AssetUpdated',
  'assetUpdated',
  'asset_updated',
  'asset-updated',
  'asset.updated',
  'ASSET_UPDATED',
];

/**
 * The rules that feed the evaluator. AWS services write to the default bus; the environment's bus
 * takes their events too, for those forwarded from another account or region.
 */
export function eventPatterns({ ingestion }: Pick<Settings, 'ingestion'>): {
  environmentBus: EventPattern[];
  defaultBus: EventPattern[];
} {
  // Rules that differ only in the resource that they name share a pattern.
  const groups = new Map<string, { shape: Shape; matchers: Matcher[] }[]>();
  for (const rule of ingestion.filter(isAwsRule)) {
    const { matcher, shape: own } = filterOf(rule);
    const { source, type } = AWS_SERVICES[rule.kind];
    const shape: Shape = (matchers) => ({
      source: [source],
      'detail-type': [type],
      ...own(matchers),
    });
    const key = JSON.stringify(shape([]));
    const group = groups.get(key) ?? [];
    const open = group.find(
      ({ matchers }) => JSON.stringify(shape([...matchers, matcher])).length <= PATTERN_LENGTH_MAX,
    );
    if (open) open.matchers.push(matcher);
    else groups.set(key, [...group, { shape, matchers: [matcher] }]);
  }
  const defaultBus = [...groups.values()].flat().map(({ shape, matchers }) => shape(matchers));
  return {
    environmentBus: [{ 'detail-type': [ASSET_UPDATED, ...MISSPELLINGS] }, ...defaultBus],
    defaultBus,
  };
}

type Shape = (matchers: readonly Matcher[]) => EventPattern;

const resource = (name: string): Matcher =>
  name.startsWith('arn:') ? name : { suffix: `:${name}` };

/** May let through more than the rule means, and never less: the evaluator decides. */
function filterOf(rule: AwsRule): { matcher: Matcher; shape: Shape } {
  switch (rule.kind) {
    case 'glue':
      return {
        matcher: rule.job,
        shape: (jobName) => ({ detail: { jobName, state: ['SUCCEEDED', ...FAILED_STATES.glue] } }),
      };
    case 's3': {
      // Only characters that no glob and no URL encoding changes. `**/` may match nothing at all.
      const suffix = /[\w.-]*$/.exec(rule.key)?.[0] ?? '';
      const prefix = /^[\w./-]*/.exec(rule.key)?.[0].replace(/\/$/, '') ?? '';
      const bucket = { name: [rule.bucket] };
      if (!suffix && !prefix)
        return { matcher: rule.bucket, shape: (name) => ({ detail: { bucket: { name } } }) };
      return {
        matcher: suffix ? { suffix } : { prefix },
        shape: (key) => ({ detail: { bucket, object: { key } } }),
      };
    }
    case 'appflow':
      return {
        matcher: rule.flow,
        shape: (flows) => ({
          detail: {
            'flow-name': flows,
            status: ['Execution Successful', ...FAILED_STATES.appflow],
          },
        }),
      };
    case 'dms':
      return {
        matcher: resource(rule.task),
        shape: (resources) => ({
          resources,
          detail: { eventType: ['REPLICATION_TASK_STOPPED', ...FAILED_STATES.dms] },
        }),
      };
    case 'step_functions':
      return {
        matcher: resource(rule.stateMachine),
        shape: (stateMachineArn) => ({
          detail: { stateMachineArn, status: ['SUCCEEDED', ...FAILED_STATES.step_functions] },
        }),
      };
  }
}

const isMatchers = (wanted: EventPattern[string]): wanted is readonly Matcher[] =>
  Array.isArray(wanted);

/** What EventBridge would decide, for the in-process bus. */
export function matchesPattern(pattern: EventPattern, event: unknown): boolean {
  return Object.entries(pattern).every(([field, wanted]) => {
    const value = fieldAt(event, field);
    if (!isMatchers(wanted)) return matchesPattern(wanted, value);
    return [value]
      .flat()
      .some((each) => typeof each === 'string' && wanted.some((matcher) => matches(matcher, each)));
  });
}

function matches(matcher: Matcher, value: string): boolean {
  if (typeof matcher === 'string') return value === matcher;
  return 'prefix' in matcher ? value.startsWith(matcher.prefix) : value.endsWith(matcher.suffix);
}
