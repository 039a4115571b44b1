// Each replay stands at its last frame without this script. It adds the buttons and the slider.
for (const replay of document.querySelectorAll(".replay")) {
  /** @type {{places: string[], words: string, skipped: string, wide: string, slim: string}[]} */
  const frames = JSON.parse(replay.getAttribute("data-frames") ?? "[]");
  const [button, back, forward] = replay.querySelectorAll("button");
  const slider = replay.querySelector("input");
  if (!slider || frames.length < 2) continue;

  const last = frames.length - 1;
  let timer = 0;

  /** @param {number} index */
  const show = (index) => {
    const { places, words, skipped, wide, slim } = frames[index];
    replay.querySelectorAll(".racer").forEach((racer, lane) => {
      racer.setAttribute("x", `${places[lane]}%`);
    });
    for (const [part, text] of Object.entries({ output: words, ".skipped": skipped, ".wide": wide, ".slim": slim })) {
      replay.querySelector(part)?.replaceChildren(text);
    }
    slider.valueAsNumber = index;
    back.disabled = index === 0;
    forward.disabled = index === last;
  };
  const pause = () => {
    clearInterval(timer);
    timer = 0;
    button.textContent = "Play";
  };
  const advance = () => {
    show(slider.valueAsNumber + 1);
    if (slider.valueAsNumber === last) pause();
  };
  const play = () => {
    if (slider.valueAsNumber === last) show(0);
    timer = setInterval(advance, Math.min(250, 8000 / last));
    button.textContent = "Pause";
  };
  /** @param {number} by */
  const step = (by) => {
    pause();
    show(slider.valueAsNumber + by);
  };

  button.addEventListener("click", () => (timer ? pause() : play()));
  back.addEventListener("click", () => step(-1));
  forward.addEventListener("click", () => step(1));
  slider.addEventListener("input", () => step(0));
  slider.max = String(last);
  show(last);
  replay.querySelector(".controls")?.removeAttribute("hidden");
}
