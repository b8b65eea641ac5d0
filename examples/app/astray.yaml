# The example app's two ways in, as docs/guides/your-app.md explains them.
apps:
  helpdesk:
    url: http://127.0.0.1:8080/chat
    body:
      messages: "{{messages}}"
      temperature: "{{temperature}}"
      max_tokens: "{{max_tokens}}"
    reply: answer.text
    finish: answer.finish

  helpdesk-sessions:
    url: http://127.0.0.1:8080/sessions/{{conversation}}
    stateful: true
    body:
      message: "{{message}}"
      temperature: "{{temperature}}"
      max_tokens: "{{max_tokens}}"
    reply: answer.text
    finish: answer.finish
