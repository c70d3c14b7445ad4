export const getStaticProps = () => ({
  props: { preloaded: Boolean(globalThis.preloaded || process.versions.pnp) },
});

export default function Home({ preloaded }) {
  return <p>{`preloaded: ${preloaded}`}</p>;
}
