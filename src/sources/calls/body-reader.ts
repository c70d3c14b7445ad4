// Reduces the syntax tree of some code to its functions, their variables and their calls.
import type * as ast from '@babel/types';
import type { OffsetRange } from '../blocks';
import { ConstructCollector, isMember, isNode } from '../constructs';
import { TRAPS } from './builtins';
import { type Body, type Call, type FunctionCode, type Scope, UNKNOWN, type Value } from './code';
import { declare, keyOf, storedKeyOf, valueOf } from './values';

/** The statements of a function, which have yet to be parsed. */
export interface BodyRequest {
  readonly code: FunctionCode;
  readonly range: OffsetRange;
  readonly scope: Scope;
  /** What makes them a program, such as `(async function(){`. Empty for a whole script. */
  readonly opening: string;
  /** What the defaults of its parameters do. */
  readonly head?: Body;
}

interface Context {
  readonly code: FunctionCode;
  readonly body: Body;
  readonly scope: Scope;
  /** What `super()` calls. */
  readonly base?: Value;
}

type Mutable<Type> = { -readonly [Key in keyof Type]: Type[Key] };

const OPERATION = /^(?:Update|Object|Array)Expression$|^TemplateLiteral$|^SpreadElement$/;
const KINDS: Partial<Record<string, FunctionCode['kind']>> = {
  constructor: 'constructor' as const,
  get: 'accessor',
  set: 'accessor',
  method: 'method',
};

const emptyBody = (): Body => ({ calls: [], inner: [], loops: [], operations: [] });

export class BodyReader {
  readonly #constructs: ConstructCollector;
  readonly #pending: [ast.Node, Context][] = [];
  readonly #codes = new Map<ast.Node, Mutable<FunctionCode>>();
  readonly #classes = new Map<ast.Node, { is: 'class'; own?: FunctionCode; base?: Value }>();
  readonly #bodies: Body[] = [];
  /** For a property that is assigned: the offset of the `=`, where V8 places that. */
  readonly #stores = new Map<ast.Node, number>();

  constructor(
    text: string,
    private readonly inSource: (offset: number) => number,
    /** The opening braces of the blocks that were left out. Each that proves to be a function's is taken out. */
    private readonly emptied: Set<number>,
    private readonly readLater: (request: BodyRequest) => Body | undefined,
  ) {
    this.#constructs = new ConstructCollector(text);
  }

  read({ code, scope, head }: BodyRequest, statements: readonly ast.Node[]): Body {
    const body = head ? { ...head, calls: [...head.calls], inner: [...head.inner] } : emptyBody();
    this.#bodies.push(body);
    const context = { code, body, scope: { ...scope, variables: new Map(scope.variables) } };
    for (const statement of statements) this.#pending.push([statement, context]);
    for (let next; (next = this.#pending.pop());) this.#visit(...next);
    for (const { calls, inner } of this.#bodies) {
      calls.sort((a, b) => a.offset - b.offset);
      inner.sort((a, b) => a.start - b.start);
    }
    return body;
  }

  #extentOf({ start, end }: ast.Node): OffsetRange {
    return [this.inSource(start ?? 0), this.inSource((end ?? 0) - 1) + 1];
  }

  #tokenAfter(node: ast.Node): number {
    return this.inSource(this.#constructs.tokenAfter(node));
  }

  #visit(node: ast.Node, context: Context): void {
    const { constructs } = this.#constructs;
    constructs.length = 0;
    this.#constructs.visit(node);
    const anchor = this.inSource(constructs.at(0)?.anchor ?? node.start ?? 0);
    switch (node.type) {
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
      case 'ObjectMethod':
      case 'ClassMethod':
      case 'ClassPrivateMethod':
        return this.#enterFunction(node, context, anchor, constructs[0].name ?? '');
      case 'ClassProperty':
      case 'ClassPrivateProperty':
      case 'StaticBlock':
        return this.#enterField(node, context);
      case 'ClassDeclaration':
      case 'ClassExpression':
        return this.#queueChildren(node, this.#enterClass(node, context));
      case 'BlockStatement':
      case 'SwitchStatement':
      case 'CatchClause':
      case 'ForStatement':
      case 'ForInStatement':
      case 'ForOfStatement':
        context = this.#inBlock(node, context);
        break;
      default:
    }
    this.#noteVariables(node, context);
    this.#noteCalls(node, context, anchor);
    this.#noteWork(node, context.body, anchor);
    this.#queueChildren(node, context);
  }

  #queueChildren(node: ast.Node, context: Context): void {
    for (const value of Object.values(node) as unknown[]) {
      if (Array.isArray(value)) for (const item of value) this.#queue(item, context);
      else this.#queue(value, context);
    }
  }

  #queue(node: unknown, context: Context): void {
    if (isNode(node) && node.type !== 'Identifier') this.#pending.push([node, context]);
  }

  #inBlock(node: ast.Node, context: Context): Context {
    return {
      ...context,
      scope: { parent: context.scope, extent: this.#extentOf(node), variables: new Map() },
    };
  }

  #valueOf(node: ast.Node | null | undefined, { scope }: Context): Value {
    return valueOf(node, scope, (definition) =>
      definition.type === 'ClassExpression'
        ? this.#classOf(definition)
        : { is: 'function', code: this.#codeOf(definition) },
    );
  }

  /** A function may be referred to before it is visited, which fills in the rest. */
  #codeOf(node: ast.Node): Mutable<FunctionCode> {
    let code = this.#codes.get(node);
    if (!code) {
      const [start, end] = this.#extentOf(node);
      const kind = node.type === 'ArrowFunctionExpression' ? 'arrow' : 'function';
      code = {
        kind,
        name: '',
        start,
        end,
        keys: [],
        isGenerator: false,
        isArgument: false,
        body: () => undefined,
      };
      this.#codes.set(node, code);
    }
    return code;
  }

  #classOf(node: ast.Node) {
    if (!this.#classes.has(node)) this.#classes.set(node, { is: 'class' });
    return this.#classes.get(node)!;
  }

  #addKey(node: ast.Node | null | undefined, key: string | undefined): void {
    if (key === undefined || !node?.type.includes('Function')) return;
    const code = this.#codeOf(node);
    code.keys = [...code.keys, key];
  }

  #enterClass(node: ast.Class, outer: Context): Context {
    const value = this.#classOf(node);
    const own = node.body.body.find((member) => 'kind' in member && member.kind === 'constructor');
    value.base = node.superClass ? this.#valueOf(node.superClass, outer) : undefined;
    value.own = own && Object.assign(this.#codeOf(own), { base: value.base });
    const context = { ...this.#inBlock(node, outer), base: value.base };
    if (node.id) declare(node.id, value, (node.type === 'ClassDeclaration' ? outer : context).scope, true);
    return context;
  }

  /** V8 sets a class's fields in a function of its own making. */
  #enterField(node: ast.ClassProperty | ast.ClassPrivateProperty | ast.StaticBlock, outer: Context): void {
    const body = emptyBody();
    const code = Object.assign(this.#codeOf(node), {
      kind: 'field' as const,
      parent: outer.code,
      body: () => body,
    });
    outer.body.inner.push(code);
    this.#bodies.push(body);
    if (node.type !== 'StaticBlock')
      this.#addKey(node.value, storedKeyOf(node.key, 'computed' in node && node.computed));
    this.#queueChildren(node, { ...this.#inBlock(node, outer), code, body });
  }

  #enterFunction(node: ast.Function, outer: Context, start: number, name: string): void {
    const code = Object.assign(this.#codeOf(node), { start, name, parent: outer.code });
    const value: Value = { is: 'function', code };
    code.isGenerator = node.generator === true;
    outer.body.inner.push(code);
    if ('key' in node) {
      if (code.kind !== 'accessor') code.kind = KINDS[node.kind ?? 'method'] ?? 'method';
      code.keys = [keyOf(node.key, node.computed) ?? []].flat();
      this.#queue(node.key, outer);
    }
    const extent = this.#extentOf(node);
    const named: Scope = { parent: outer.scope, extent, variables: new Map() };
    if ('id' in node && node.id) {
      const isDeclaration = node.type === 'FunctionDeclaration';
      code.isNamedExpression = !isDeclaration;
      declare(node.id, value, isDeclaration ? outer.scope : named, !isDeclaration);
    }
    const scope: Scope = { parent: named, extent, variables: new Map(), isFunction: true };
    const body = emptyBody();
    const context = { code, body, scope, base: outer.base };
    this.#bodies.push(body);
    for (const parameter of node.params) {
      declare(parameter, UNKNOWN, scope);
      this.#queue(parameter, context);
    }
    const [open, end] = this.#extentOf(node.body);
    if (node.body.type === 'BlockStatement' && this.emptied.delete(open)) {
      if (outer.base) scope.variables.set(SUPER, { value: outer.base, isConstant: true });
      const opening = `(${node.async ? 'async ' : ''}function${node.generator ? '*' : ''}(){`;
      const request = { code, range: [open + 1, end - 1] as const, scope, opening, head: body };
      code.body = once(this.readLater, request);
      return;
    }
    code.body = constant(body);
    if (node.body.type === 'BlockStatement') this.#queueChildren(node.body, context);
    else this.#queue(node.body, context);
  }

  #noteVariables(node: ast.Node, context: Context): void {
    let { scope } = context;
    switch (node.type) {
      case 'VariableDeclaration':
        if (node.kind === 'var') while (!scope.isFunction && scope.parent) scope = scope.parent;
        for (const { id, init } of node.declarations)
          declare(id, this.#valueOf(init, context), scope, node.kind === 'const');
        return;
      case 'CatchClause':
        return node.param ? declare(node.param, UNKNOWN, scope) : undefined;
      case 'ImportDeclaration':
        for (const one of node.specifiers) {
          const of: Value = { is: 'module', specifier: node.source.value };
          const name = one.type === 'ImportSpecifier' ? keyOf(one.imported, false) : undefined;
          declare(one.local, name === undefined ? of : { is: 'member', name, of }, scope, true);
        }
        return;
      case 'AssignmentExpression':
        return this.#addKey(
          node.right,
          isMember(node.left) ? storedKeyOf(node.left.property, node.left.computed) : undefined,
        );
      case 'ExportDefaultDeclaration':
        return this.#addKey(node.declaration, 'default');
      case 'ExportNamedDeclaration':
        if (node.declaration?.type === 'FunctionDeclaration')
          this.#addKey(node.declaration, node.declaration.id?.name);
        if (node.declaration?.type !== 'VariableDeclaration') return;
        for (const { id, init } of node.declaration.declarations) this.#addKey(init, keyOf(id, false));
        return;
      case 'ObjectProperty':
        return this.#addKey(node.value, storedKeyOf(node.key, node.computed));
      case 'ObjectExpression':
        if (node.properties.every((part) => part.type !== 'SpreadElement' && isTrapOrFlag(part)))
          for (const part of node.properties) this.#markTrap(part);
        return;
      default:
    }
  }

  #markTrap(part: ast.ObjectExpression['properties'][number]): void {
    if (part.type === 'SpreadElement' || !TRAPS.test(keyOf(part.key, part.computed) ?? '')) return;
    this.#codeOf(part.type === 'ObjectMethod' ? part : part.value).kind = 'accessor';
  }

  #noteCalls(node: ast.Node, context: Context, offset: number): void {
    const add = (kind: Call['kind'], target: Value, rest?: Partial<Call>) => {
      const [start, end] = this.#extentOf(node);
      context.body.calls.push({ kind, offset, start, end, target, arguments: [], ...rest });
    };
    switch (node.type) {
      case 'CallExpression':
      case 'OptionalCallExpression':
      case 'NewExpression': {
        const { callee } = node;
        const given = node.arguments.map((one) => this.#valueOf(one, context));
        for (const one of given)
          if (one.is === 'function') (one.code as Mutable<FunctionCode>).isArgument = true;
        if (callee.type === 'Super')
          return add('new', context.base ?? { is: 'variable', name: SUPER, scope: context.scope }, {
            arguments: given,
          });
        if (callee.type === 'Import') return add('call', { is: 'global', name: 'import' });
        const target = this.#valueOf(callee, context);
        if (node.type === 'NewExpression') return add('new', target, { arguments: given });
        const isReflect = isMember(callee) && keyOf(callee.object, false) === 'Reflect';
        if (target.is === 'member' && (target.name === 'call' || target.name === 'apply') && !isReflect)
          return add('call', target.of ?? UNKNOWN, { arguments: given.slice(1), through: target.name });
        const first = node.arguments.at(0);
        const isRequire = 'name' in target && /require/i.test(target.name ?? '');
        const specifier = first?.type === 'StringLiteral' ? first.value : '';
        return add('call', target, { arguments: given, ...(isRequire && { specifier }) });
      }
      case 'TaggedTemplateExpression':
        return add('call', this.#valueOf(node.tag, context));
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const name = keyOf(node.property, node.computed);
        const at = this.#stores.get(node) ?? (followsCall(node) ? this.#tokenAfter(node.object) : offset);
        return add('access', name === undefined ? UNKNOWN : { is: 'member', name }, { offset: at });
      }
      case 'AssignmentExpression':
        if (node.operator === '=' && isMember(node.left))
          this.#stores.set(node.left, this.#tokenAfter(node.left));
        return;
      case 'ObjectPattern':
        for (const part of node.properties) {
          const name = part.type === 'RestElement' ? undefined : keyOf(part.key, part.computed);
          add('access', name === undefined ? UNKNOWN : { is: 'member', name }, {
            offset: this.#extentOf(part.type === 'RestElement' ? part : part.value)[0],
          });
        }
        return;
      case 'ObjectExpression':
        return node.properties.some(({ type }) => type === 'SpreadElement')
          ? add('access', UNKNOWN)
          : undefined;
      case 'ForOfStatement':
        return add('iteration', UNKNOWN, {
          offset: this.#extentOf(node.left)[0],
          arguments: [this.#valueOf(node.right, context)],
        });
      case 'YieldExpression':
        return node.delegate ? add('iteration', UNKNOWN) : undefined;
      case 'SpreadElement':
        return add('iteration', UNKNOWN, { arguments: [this.#valueOf(node.argument, context)] });
      case 'ArrayPattern':
        // The value that it takes apart is read first, though it stands after it.
        return add('iteration', UNKNOWN, { end: context.scope.extent[1] });
      default:
    }
  }

  #noteWork(node: ast.Node, { loops, operations }: Body, offset: number): void {
    switch (node.type) {
      case 'ForStatement':
      case 'ForInStatement':
      case 'ForOfStatement':
      case 'WhileStatement':
      case 'DoWhileStatement':
        loops.push(this.#extentOf(node));
        operations.push(offset);
        return;
      case 'BinaryExpression':
        // Comparing a result with a constant costs nothing beside the call.
        if (!/[=<>]/.test(node.operator) || !/Literal$|^Unary/.test(node.right.type)) operations.push(offset);
        return;
      case 'AssignmentExpression':
        if (node.operator !== '=') operations.push(offset);
        return;
      default:
        if (OPERATION.test(node.type) || (isMember(node) && node.computed)) operations.push(offset);
    }
  }
}

/** No variable can have this name, so a scope can hold a class's base under it. */
const SUPER = 'super';

/** V8 places such a property at its dot, and any other at its name. */
function followsCall({ object }: ast.MemberExpression | ast.OptionalMemberExpression): boolean {
  let link: ast.Node = object;
  while (isMember(link) && !link.extra?.parenthesized) link = link.object;
  return link.type.endsWith('CallExpression') && !link.extra?.parenthesized;
}

/** Whether a part of an object could be that of a property descriptor or a proxy's handler. */
function isTrapOrFlag({ key, computed }: ast.ObjectMember): boolean {
  const name = keyOf(key, computed) ?? '';
  return TRAPS.test(name) || /^(?:enumerable|configurable|__proto__)$/.test(name);
}

// These two are made out here, so that they do not keep the syntax tree alive.
const constant = (body: Body) => () => body;

function once(
  read: (request: BodyRequest) => Body | undefined,
  request: BodyRequest,
): () => Body | undefined {
  let result: { body?: Body } | undefined;
  return () => (result ??= { body: read(request) }).body;
}
