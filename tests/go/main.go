// Reads a frame from each line, a JSON string, and prints what the generated package makes of it.
package main

import (
	"encoding/json"
	"os"
	"reflect"

	wire "example.com/wire"
)

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for input.More() {
		var text string
		if err := input.Decode(&text); err != nil {
			panic(err)
		}
		var frame any
		var err error
		if os.Args[1] == "event" {
			frame, err = wire.DecodeEvent([]byte(text))
		} else {
			frame, err = wire.DecodeCommand([]byte(text))
		}
		var written []byte
		if err == nil {
			written, err = wire.Encode(frame)
		}
		if err != nil {
			output.Encode(map[string]string{"error": err.Error()})
			continue
		}
		output.Encode(map[string]string{"member": member(frame), "text": string(written)})
	}
}

func member(frame any) string {
	union := reflect.ValueOf(frame)
	for i := 1; ; i++ {
		if !union.Field(i).IsNil() {
			return union.Type().Field(i).Name
		}
	}
}
