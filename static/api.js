SwaggerUIBundle({
  url: new URL("openapi.json", location.href).href,
  dom_id: "#reference",
  validatorUrl: null,
  onComplete: () => Object.assign(document.querySelector(".information-container"), { role: "banner" }),
});
