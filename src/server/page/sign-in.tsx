import { token } from "./client.ts";

/** Takes the token alone, or the whole link. */
function submit(event: SubmitEvent): void {
  event.preventDefault();
  const text = `${new FormData(event.currentTarget as HTMLFormElement).get("token")}`;
  token.set(text.trim().replace(/^.*#token=/, ""));
}

export function SignIn({ refused }: { refused: boolean }) {
  return (
    <main class="sign-in">
      <form class="card welcome" onSubmit={submit}>
        <h1>
          <img src="/icon.svg" alt="" /> Weir
        </h1>
        <p>
          Open the link that <code>weir serve</code> printed, or paste its token.
        </p>
        {refused && (
          <p class="banner danger" role="alert">
            That token was refused. It changes when the console restarts.
          </p>
        )}
        <input type="password" name="token" aria-label="Token" placeholder="Token" autocomplete="off" required />
        <button type="submit" class="primary">
          Open the console
        </button>
      </form>
    </main>
  );
}
