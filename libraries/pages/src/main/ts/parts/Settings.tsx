/** `KEY=VALUE` settings, under a remark. */
export function Settings({about, settings}: {about: string; settings: string[]}) {
  if (!settings.length) return null;
  return (
    <>
      <h3>{about}</h3>
      <div class="settings">
        {settings.map((setting) => (
          <code>{setting}</code>
        ))}
      </div>
    </>
  );
}

export const Defaults = ({settings}: {settings: string[]}) => (
  <Settings about="Chosen, as they were not given" settings={settings.toSorted()} />
);
