<author lang="en"><documents>
<document><![CDATA[toque my morning good old friend good zag work a !!!]]></document>
<document><![CDATA[again old old zag my loonie work https://example.org/p]]></document>
<document><![CDATA[the old train 🎈 train train new craic good https://example.org/p]]></document>
<document><![CDATA[new arvo a so 🎈 good with old &amp;]]></document>
<document><![CDATA[🎈 rain loonie night old at again 2017]]></document>
<document><![CDATA[rain home loonie today 🌵 a @demo]]></document>
<document><![CDATA[rain 🎈 poutine at a new :)]]></document>
<document><![CDATA[again old night craic #beta old a :)]]></document>
<document><![CDATA[#beta at train poutine today my train today :(]]></document>
<document><![CDATA[train night the craic with 🎈 my home https://example.org/p]]></document>
</documents></author>
