// The least that a program can do to make one request through the broker: the floor beneath every tool.
// usage: bench_bare_client SOCKET_PATH
#include <unistd.h>
#include <zmq.h>

#include <string>

int main(int /*argc*/, char** argv) {
  const std::string header =
      "\x83\xa4type\xa7request\xa2id\xa1x\xa6method\xa8"
      "agent.ls";
  void* socket = zmq_socket(zmq_ctx_new(), ZMQ_DEALER);
  zmq_connect(socket, (std::string("ipc://") + argv[1]).c_str());
  zmq_send(socket, header.data(), header.size(), ZMQ_SNDMORE);
  zmq_send(socket, "\x80", 1, 0);
  char byte = 0;
  _exit(zmq_recv(socket, &byte, 1, 0) > 0 ? 0 : 1);
}
