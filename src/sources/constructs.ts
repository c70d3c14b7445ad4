// Reduces a syntax tree to the pieces of code at which a frame can stand.
import type * as ast from '@babel/types';
import { FunctionNames, withoutTypes } from './function-names';

/** All offsets are in UTF-16 units. */
export interface Construct {
  /** A tagged template is a `call`, a `yield` an `await`, and any other unit of execution a `statement`. */
  readonly kind: 'call' | 'new' | 'await' | 'property' | 'operator' | 'statement' | 'function' | 'class';
  readonly start: number;
  readonly end: number;
  /** The position that V8 gives it. */
  readonly anchor: number;
  /** The end of its head, which is the part that identifies it. Its arguments, operand, property or body start here. */
  readonly headEnd: number;
  /** Where its text starts in reports. That is after `start` for a link in a chain of calls over several lines. */
  readonly textStart: number;
  /** Of a function or class. */
  readonly name?: string;
  /** True for a `return`, and for the expression that is an arrow's body. */
  readonly returns?: boolean;
  readonly isLoop?: boolean;
}

type ConstructListener = (construct: Construct, node: ast.Node) => void;

/** V8 places a call at its callee's last token if that is a name, and for these words at the parenthesis. */
const RESERVED_WORDS = new Set(
  `break case catch class const continue debugger default delete do else enum export extends false finally for
  function if import in instanceof new null return super switch this throw true try typeof var void while
  with`.split(/\s+/),
);
/** What may lie between a node's end and the next token: whitespace, closing parentheses and comments. */
const SPACE_AND_CLOSERS = /(?:[\s)]+|\/\*[^]*?\*\/|\/\/.*)*/y;

const startOf = (node: ast.Node): number => node.start ?? 0;
const endOf = (node: ast.Node): number => node.end ?? 0;

export function isNode(value: unknown): value is ast.Node {
  return typeof value === 'object' && value !== null && typeof (value as ast.Node).type === 'string';
}

export function isMember(node: ast.Node): node is ast.MemberExpression | ast.OptionalMemberExpression {
  return node.type === 'MemberExpression' || node.type === 'OptionalMemberExpression';
}

/** Call `visit` on each node before its children. */
export class ConstructCollector {
  readonly constructs: Construct[] = [];
  private readonly names = new FunctionNames();
  /**
   * The variable declarations of loops. V8 places an iterator's steps at them, but the loop's whole header is more
   * useful to show.
   */
  private readonly loopVariables = new Set<unknown>();

  constructor(
    private readonly text: string,
    private readonly onConstruct?: ConstructListener,
  ) {}

  visit(node: ast.Node): void {
    this.names.visit(node);
    switch (node.type) {
      case 'CallExpression':
      case 'OptionalCallExpression':
        return this.addCall(node);
      case 'TaggedTemplateExpression':
        return this.add('call', node, { anchor: startOf(node.quasi), headEnd: startOf(node.quasi) });
      case 'NewExpression':
        return this.add('new', node, {
          headEnd: this.tokenAfter((node.typeParameters as ast.Node | null) ?? node.callee),
        });
      case 'AwaitExpression':
      case 'YieldExpression':
        return this.add('await', node, { headEnd: node.argument ? startOf(node.argument) : endOf(node) });
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const headEnd = this.tokenAfter(node.object);
        const anchor = node.computed || node.optional ? headEnd : startOf(node.property);
        return this.add('property', node, { anchor, headEnd, textStart: this.linkStart(node) });
      }
      case 'BinaryExpression':
        return this.add('operator', node, { anchor: this.tokenAfter(node.left) });
      case 'ArrowFunctionExpression':
        this.add('function', node, { headEnd: startOf(node.body), name: this.names.of(node) });
        if (node.body.type !== 'BlockStatement') this.add('statement', node.body, { returns: true });
        return;
      case 'FunctionDeclaration':
      case 'FunctionExpression':
        return this.addFunction(node, node.id);
      case 'ObjectMethod':
      case 'ClassMethod':
      case 'ClassPrivateMethod':
        return this.addFunction(node, node.key);
      case 'ClassDeclaration':
      case 'ClassExpression':
        return this.add('class', node, { headEnd: startOf(node.body), name: this.names.of(node) });
      case 'ClassProperty':
      case 'ClassPrivateProperty':
      case 'ClassAccessorProperty':
        return this.add('function', node, {
          name: node.static ? '<static_initializer>' : '<instance_members_initializer>',
        });
      case 'StaticBlock':
        return this.add('function', node, {
          name: '<static_initializer>',
          headEnd: this.text.indexOf('{', startOf(node)),
        });
      case 'ForStatement':
      case 'ForInStatement':
      case 'ForOfStatement':
        this.loopVariables.add(node.type === 'ForStatement' ? node.init : node.left);
        return this.add('statement', node, { headEnd: startOf(node.body), isLoop: true });
      case 'WhileStatement':
        return this.add('statement', node, { headEnd: startOf(node.body), isLoop: true });
      case 'WithStatement':
        return this.add('statement', node, { headEnd: startOf(node.body) });
      case 'DoWhileStatement':
        return this.add('statement', node, { textStart: this.tokenAfter(node.body), isLoop: true });
      case 'IfStatement':
        return this.add('statement', node, { headEnd: startOf(node.consequent) });
      case 'SwitchStatement':
        return this.add('statement', node, { headEnd: this.tokenAfter(node.discriminant) });
      case 'SwitchCase':
        return this.add('statement', node, { headEnd: node.test ? endOf(node.test) : endOf(node) });
      case 'TryStatement':
        return this.add('statement', node, { headEnd: startOf(node.block) });
      case 'VariableDeclaration':
        return this.loopVariables.has(node) ? undefined : this.add('statement', node);
      case 'ReturnStatement':
        return this.add('statement', node, { returns: true });
      case 'ExpressionStatement':
      case 'ThrowStatement':
      case 'BreakStatement':
      case 'ContinueStatement':
      case 'ImportDeclaration':
      case 'ExportAllDeclaration':
      case 'ExportDefaultDeclaration':
      case 'ExportNamedDeclaration':
      case 'Decorator':
      case 'JSXElement':
      case 'JSXFragment':
        return this.add('statement', node);
      default:
    }
  }

  private add(kind: Construct['kind'], node: ast.Node, fields: Partial<Construct> = {}): void {
    // Decorators run in the code around what they decorate.
    const decorator = 'decorators' in node ? node.decorators?.at(-1) : undefined;
    const start = decorator ? this.tokenAfter(decorator) : startOf(node);
    const { anchor = start, headEnd = endOf(node), textStart = start, name, returns, isLoop } = fields;
    const construct = { kind, start, end: endOf(node), anchor, headEnd, textStart, name, returns, isLoop };
    this.constructs.push(construct);
    this.onConstruct?.(construct, node);
  }

  private addFunction(node: ast.Function, label: ast.Node | null | undefined): void {
    const before = node.typeParameters ?? label;
    const anchor = this.text.indexOf('(', before ? endOf(before) : startOf(node));
    this.add('function', node, { anchor, headEnd: startOf(node.body), name: this.names.of(node) });
  }

  private addCall(node: ast.CallExpression | ast.OptionalCallExpression): void {
    const headEnd = this.text.indexOf('(', this.tokenAfter(node.typeParameters ?? node.callee));
    const callee = withoutTypes(node.callee);
    const last = isMember(callee) && !callee.computed ? callee.property : callee;
    const isName =
      last.type === 'Identifier'
        ? !RESERVED_WORDS.has(last.name)
        : last.type === 'Super' || last.type === 'Import';
    const adjoins = !node.optional && !node.callee.extra?.parenthesized && !callee.extra?.parenthesized;
    const textStart = isMember(callee) ? this.linkStart(callee) : undefined;
    this.add('call', node, { anchor: isName && adjoins ? startOf(last) : headEnd, headEnd, textStart });
  }

  /**
   * In a chain over several lines, each link's text starts at its own dot. Otherwise all links would start with the
   * same words.
   */
  private linkStart(member: ast.MemberExpression | ast.OptionalMemberExpression): number | undefined {
    const onOneLine = member.loc?.start.line === member.property.loc?.start.line;
    return onOneLine || member.computed ? undefined : this.tokenAfter(member.object);
  }

  tokenAfter(node: ast.Node): number {
    SPACE_AND_CLOSERS.lastIndex = endOf(node);
    return SPACE_AND_CLOSERS.test(this.text) ? SPACE_AND_CLOSERS.lastIndex : endOf(node);
  }
}

/** The constructs of a parsed text, each before those inside it. */
export function collectConstructs(
  program: ast.Program,
  text: string,
  onConstruct?: ConstructListener,
): Construct[] {
  const collector = new ConstructCollector(text, onConstruct);
  const pending: ast.Node[] = [program];
  for (let node = pending.pop(); node; node = pending.pop()) {
    collector.visit(node);
    for (const value of Object.values(node) as unknown[]) {
      if (isNode(value)) pending.push(value);
      else if (Array.isArray(value)) for (const item of value) if (isNode(item)) pending.push(item);
    }
  }
  return collector.constructs;
}
